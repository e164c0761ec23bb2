import { rmSync } from 'node:fs';
import { test as base, expect } from '@playwright/test';
import { startApp } from './app.ts';
import { createHome } from './home.ts';
import { endProcessesUnder, processesUnder } from './processes.ts';

export { everything } from './home.ts';
export { expect };

/**
 * Runs the built app (`npm run build` first) as a scratch user, on a free port:
 *
 *     test('lists a server', async ({ launch }) => {
 *       const app = await launch({ config: [everything()] });
 *       await expect(app.page.getByText('everything')).toBeVisible();
 *       await app.checkAccessibility();
 *     });
 *
 * `home` (see home.ts) prepares files and runs the CLI before a launch; app.ts has what `launch` gives.
 * A console error or a leftover process fails the test.
 */
export const test = base.extend({
  async home({}, use) {
    const home = createHome();
    await use(home);
    try {
      await expect.poll(() => processesUnder(home.folder), 'leftover processes').toEqual([]);
    } finally {
      endProcessesUnder(home.folder);
      rmSync(home.folder, { recursive: true, force: true, maxRetries: 5 });
    }
  },

  /** Takes clean-up for the end of the test, after the app has quit. */
  async defer({ home: _outlivesThis }, use) {
    const steps = [];
    await use((step) => steps.unshift(step));
    for (const step of steps) await step();
  },

  async launch({ home, defer: _outlivesThis }, use, testInfo) {
    const apps = [];
    await use(async ({ config = undefined, ...options } = {}) => {
      if (config) home.writeConfig(config);
      const app = await startApp(home, options);
      apps.push(app);
      if (!options.args?.includes('--hidden')) await app.window();
      return app;
    });
    for (const app of apps) {
      if (testInfo.status !== testInfo.expectedStatus) {
        await app.page?.screenshot({ path: testInfo.outputPath('window.png'), timeout: 5000 }).catch(() => {});
      }
      await app.quit();
    }
    expect(
      apps.flatMap((app) => app.errors),
      'console errors',
    ).toEqual([]);
  },
});
