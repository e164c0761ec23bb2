import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { serviceOf } from '../../main/secrets/keychain.ts';
import { failure, loaded, tools } from '../config/support.ts';
import { createHome } from '../support/gateway.ts';
import { scratch } from '../support/scratch.ts';
import { behavesAsVault, openVault } from './vaults.ts';

behavesAsVault({});

function start(command, args, env) {
  const child = spawn(command, args, { env, stdio: ['pipe', 'pipe', 'ignore'] });
  const ended = once(child, 'close');
  const stop = () => child.kill() && ended;
  onTestFinished(stop);
  return { child, stop };
}

/** A bus and a keyring of the test's own, so that locking it disturbs no other test. Nothing can prompt on it. */
async function privateKeyring() {
  const folder = scratch();
  const config = join(folder, 'bus.xml');
  const policy =
    '<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>';
  writeFileSync(config, `<busconfig><listen>unix:path=${folder}/bus</listen>${policy}</busconfig>`);
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    XDG_RUNTIME_DIR: folder,
    DBUS_SESSION_BUS_ADDRESS: `unix:path=${folder}/bus`,
  };
  await once(start('dbus-daemon', [`--config-file=${config}`, '--print-address'], env).child.stdout, 'data');

  const send = (...args) =>
    spawnSync('dbus-send', ['--print-reply', '--dest=org.freedesktop.secrets', '/org/freedesktop/secrets', ...args], {
      env,
    }).status;
  let daemon;
  const unlock = async () => {
    await daemon?.stop();
    daemon = start('gnome-keyring-daemon', ['--foreground', '--unlock', '--components=secrets'], env);
    daemon.child.stdin.end('test');
    await expect.poll(() => send('org.freedesktop.DBus.Peer.Ping')).toBe(0);
  };
  await unlock();
  const lock = () =>
    send('org.freedesktop.Secret.Service.Lock', 'array:objpath:/org/freedesktop/secrets/collection/login');
  return { env, lock, unlock };
}

function silentBus() {
  const path = join(scratch(), 'bus');
  const sockets = [];
  const server = createServer((socket) => sockets.push(socket.resume())).listen(path);
  onTestFinished(() => void server.close());
  return { env: { DBUS_SESSION_BUS_ADDRESS: `unix:path=${path}` }, sockets };
}

describe.runIf(process.platform === 'linux')('on the Secret Service', () => {
  const secretTool = (args, input) => execFileSync('secret-tool', args, { input, encoding: 'utf8', stdio: 'pipe' });

  test('other programs see our entries, and we see theirs', async () => {
    const home = scratch();
    const entry = ['service', serviceOf(home), 'account', 'KEY'];
    const vault = openVault(home, {});
    await vault.set('KEY', 'ours');
    expect(secretTool(['lookup', ...entry])).toBe('ours');

    secretTool(['store', '--label=test', ...entry], 'theirs');
    const [change] = await Promise.all([once(vault, 'change'), vault.names()]);
    expect([change, await vault.get('KEY')]).toEqual([['KEY'], 'theirs']);
  });

  test("a long value is split into entries within Windows' limit, and leaves none behind", async () => {
    const home = scratch();
    const sizes = () =>
      [...secretTool(['search', '--all', 'service', serviceOf(home)]).matchAll(/^secret = (.*)$/gm)].map(([, text]) =>
        Buffer.byteLength(text),
      );
    const vault = openVault(home, {});
    await vault.set('KEY', 'é'.repeat(3000));
    expect(Math.max(...sizes())).toBe(2560);
    const again = openVault(home, {});
    expect([await again.names(), await again.get('KEY')]).toEqual([['KEY'], 'é'.repeat(3000)]);
    await vault.set('KEY', 'short');
    expect(sizes()).toEqual([5]);
  });

  test('a locked keychain is not taken for an empty one, and its servers start once it is unlocked', async () => {
    const { env, lock, unlock } = await privateKeyring();
    const home = scratch();
    const earlier = openVault(home, env);
    await earlier.set('KEY', 'value');
    const sealed = await earlier.seal('token');
    lock();

    const { plan, vault } = await loaded(tools('name: a, command: "${KEY}"'), { home, vaultEnv: env });
    expect(plan('a').held).toMatchObject({ state: 'needs-secret', problem: { code: 'keychain-locked' } });
    await expect(vault.seal('x')).rejects.toMatchObject(failure('keychain-locked'));
    expect(await earlier.get('KEY')).toBe('value');

    await unlock();
    await expect.poll(() => plan('a').spec?.command).toBe('value');
    expect(await vault.unseal(sealed)).toBe('token');
  });

  test('a keychain that never answers is given up on, with one call however many wait', async () => {
    const { env, sockets } = silentBus();
    const vault = openVault(scratch(), env, { deadlineMs: 300 });
    const attempts = [...'ABCDEFGH'].map((name) => vault.get(name).catch(({ problem }) => problem.code));
    expect(new Set(await Promise.all(attempts))).toEqual(new Set(['keychain-timeout']));
    await expect(vault.set('A', 'value')).rejects.toMatchObject(failure('keychain-timeout'));
    await expect.poll(() => sockets.length).toBe(1);
    vault.close();
    await once(sockets[0], 'close');
  });

  test('a call that hangs does not outlive a killed gateway', async () => {
    const { env, sockets } = silentBus();
    const servers = tools('name: a, command: "${KEY}"');
    const run = createHome({ servers, env }).start(['serve', '--port', '0']);
    await expect.poll(() => sockets.length).toBe(1);
    run.child.kill('SIGKILL');
    await once(sockets[0], 'close');
  });
});
