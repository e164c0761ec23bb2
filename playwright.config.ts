import { defineConfig } from '@playwright/test';

export default defineConfig({
  testDir: 'test/desktop',
  testMatch: '*.spec.ts',
  // The tests share one screen, with its focus, clipboard and tray.
  workers: 1,
  // Deadlines only catch a hang. No test asserts speed.
  timeout: 180_000,
  expect: { timeout: 30_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
});
