import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createHome, serve } from '../support/gateway.ts';
import { startGuarded, startProvider } from './provider.ts';

test('tokens sealed with the real keychain serve the next gateway, lie in no file, and go with logout', async () => {
  const provider = await startProvider();
  const { url } = await startGuarded(provider);
  const { DBUS_SESSION_BUS_ADDRESS, HOME } = process.env;
  const place = createHome({ servers: [{ name: 'tracker', url }], env: { DBUS_SESSION_BUS_ADDRESS, HOME } });
  const login = place.start(['login', 'tracker', '--no-browser']);
  await expect.poll(() => login.stdout).toContain('\n');
  await fetch(login.stdout.trim());
  expect(await login.exited).toBe(0);

  const gateway = await serve(place);
  await gateway.until('tracker', 'ready');
  const files = readdirSync(place.home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const onDisk = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1')).join();
  expect([...provider.accessTokens.keys()].map((token) => onDisk.includes(token))).toEqual([false]);

  expect((await place.cli(['logout', 'tracker'])).code).toBe(0);
  await gateway.until('tracker', 'needs-sign-in');
});
