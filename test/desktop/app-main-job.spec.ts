import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { serviceOf } from '../../main/secrets/keychain.ts';
import { connectAgent, echo } from './support/agent.ts';
import { everything, expect, test } from './support/fixtures.ts';
import { run } from './support/home.ts';
import { startEverything, startHeaderCheck } from './support/remote-servers.ts';

const SERVERS = ['local', 'events', 'guarded'];

test('an agent calls three transports through the app, one with a secret from the keychain', async ({
  launch,
  home,
  defer,
}) => {
  const secret = `key-${randomUUID()}`;
  const [sse, http] = await Promise.all([startEverything('sse'), startEverything('streamableHttp')]);
  const guard = await startHeaderCheck(http.port, `Bearer ${secret}`);
  for (const { stop } of [sse, http, guard]) defer(stop);
  const guardedUrl = `http://127.0.0.1:${guard.port}/mcp`;
  expect((await fetch(guardedUrl, { method: 'POST' })).status).toBe(403);

  const app = await launch({
    config: [
      everything('local'),
      { name: 'events', transport: 'sse', url: `http://127.0.0.1:${sse.port}/sse` },
      { name: 'guarded', transport: 'http', url: guardedUrl, headers: { Authorization: 'Bearer ${GUARD_KEY}' } },
    ],
  });
  await expect.poll(app.states).toEqual({ local: 'ready', events: 'ready', guarded: 'needs-secret' });
  await expect(app.page.getByText('GUARD_KEY').first()).toBeVisible();

  expect(await home.cli(['secret', 'set', 'GUARD_KEY'], { input: secret })).toMatchObject({ code: 0 });
  defer(() => home.cli(['secret', 'delete', 'GUARD_KEY']));
  if (process.platform === 'linux') {
    const stored = await run('secret-tool', ['lookup', 'service', serviceOf(home.path), 'account', 'GUARD_KEY']);
    expect(stored.stdout).toBe(secret);
  }
  for (const name of SERVERS) {
    await expect(app.page.getByRole('row').filter({ hasText: name })).toContainText('Ready');
  }

  const agent = await connectAgent(home.cli);
  for (const name of SERVERS) expect(await echo(agent, name, `to ${name}`)).toBe(`Echo: to ${name}`);
  await agent.close();

  expect(await app.page.content()).not.toContain(secret);
  await app.quit();
  const files = readdirSync(home.path, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(files.filter((file) => readFileSync(join(file.parentPath, file.name)).includes(secret))).toEqual([]);
});
