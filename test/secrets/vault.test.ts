import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { failure, loaded, tools } from '../config/support.ts';
import { scratch } from '../support/scratch.ts';
import { behavesAsVault, openVault } from './vaults.ts';

const RIGHT = { PATCHBAY_PASSPHRASE: 'open sesame' };
const contentsOf = (home) =>
  readdirSync(home)
    .map((name) => readFileSync(join(home, name), 'latin1'))
    .join();

behavesAsVault(RIGHT);

test('a wrong passphrase is an error, and overwrites nothing', async () => {
  const home = scratch();
  await openVault(home, RIGHT).set('KEY', 'test-secret');
  const before = contentsOf(home);
  expect(before).not.toMatch(/test-secret|open sesame/);
  const wrong = openVault(home, { PATCHBAY_PASSPHRASE: 'wrong' });
  for (const attempt of [
    () => wrong.get('KEY'),
    () => wrong.set('KEY', 'x'),
    () => wrong.delete('KEY'),
    () => wrong.seal('x'),
  ]) {
    await expect(attempt()).rejects.toMatchObject(failure('wrong-passphrase'));
  }
  expect(contentsOf(home)).toBe(before);
});

test('two first writers at once lose nothing', async () => {
  const home = scratch();
  await Promise.all(['A', 'B'].map((name) => openVault(home, RIGHT).set(name, 'value')));
  expect(await openVault(home, RIGHT).names()).toEqual(['A', 'B']);
});

test.each([
  ['1A', 'x'],
  ['A', ''],
  ['A', 'a\0b'],
  ['A', 'x'.repeat(65_537)],
])('case %# of what cannot be stored is refused', async (name, value) => {
  await expect(openVault(scratch(), RIGHT).set(name, value)).rejects.toMatchObject(failure('invalid-secret'));
});

test.runIf(process.platform === 'linux')('with no keychain the state says so, and other sources work', async () => {
  const { plan, state, call, vault, home } = await loaded(
    tools('name: a, command: "${KEY}"', 'name: b, command: "${A}", args: ["${B:-b}"]'),
    {
      env: { A: 'a' },
      vaultEnv: { DBUS_SESSION_BUS_ADDRESS: `unix:path=${join(scratch(), 'none')}` },
    },
  );
  expect(state('b')).toBe('runs');
  expect(plan('a').held.problem).toMatchObject({
    code: 'keychain-unavailable',
    fix: expect.stringContaining('PATCHBAY_PASSPHRASE'),
  });
  expect(await call('secret.list')).toMatchObject(failure('keychain-unavailable'));
  await expect(vault.set('KEY', 'test-secret')).rejects.toMatchObject(failure('keychain-unavailable'));
  expect(contentsOf(home)).not.toContain('test-secret');
});
