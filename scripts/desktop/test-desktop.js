import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { root } from './root.js';

const START_DEADLINE_MS = 60_000;

/** What would lead a program to the developer's own files, screen or keychain. */
const PERSONAL =
  /^(XDG_|DBUS_|GNOME_|KDE_|PATCHBAY_|(WAYLAND_)?DISPLAY$|XAUTHORITY$|DESKTOP_SESSION$|ELECTRON_RUN_AS_NODE$)/;

/** A scratch user, with no screen and no keychain until `startDesktop`. Programs run as that user get `env`. */
export function createTestUser() {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'pb-test-')));
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !PERSONAL.test(name))),
    HOME: home,
    USERPROFILE: home,
    APPDATA: join(home, 'AppData', 'Roaming'),
    XDG_CACHE_HOME: join(home, 'cache'),
    XDG_RUNTIME_DIR: join(home, 'run'),
    NO_AT_BRIDGE: '1',
  };
  for (const folder of [env.XDG_CACHE_HOME, env.XDG_RUNTIME_DIR]) mkdirSync(folder, { mode: 0o700 });
  const children = [];

  function start(command, args, stdio = 'ignore') {
    const child = spawn(command, args, { env, stdio });
    children.unshift({ child, ended: once(child, 'exit') });
    return child;
  }

  /** Repeats a command until its output matches. */
  async function waitFor(what, pattern, command, ...args) {
    const deadline = Date.now() + START_DEADLINE_MS;
    while (!pattern.test(spawnSync(command, args, { env, encoding: 'utf8' }).stdout)) {
      if (Date.now() > deadline) throw new Error(`The test desktop's ${what} did not start.`);
      await sleep(50);
    }
  }

  async function firstLine(stream) {
    const [chunk] = await once(stream, 'data', { signal: AbortSignal.timeout(START_DEADLINE_MS) });
    return String(chunk).trim();
  }

  const waitForService = (what, name) =>
    waitFor(
      what,
      /true/,
      'dbus-send',
      '--print-reply',
      '--dest=org.freedesktop.DBus',
      '/',
      'org.freedesktop.DBus.NameHasOwner',
      `string:${name}`,
    );

  return {
    env,

    /** Starts a Linux desktop: X server, session bus, unlocked keychain, window manager, tray and notifications. */
    async startDesktop() {
      const printing = ['ignore', 'pipe', 'ignore'];
      // The server picks a free display itself, so that several desktops can start at once.
      const screen = start(
        'Xvfb',
        ['-displayfd', '1', '-noreset', '-nolisten', 'tcp', '-screen', '0', '1440x900x24'],
        printing,
      );
      env.DISPLAY = `:${await firstLine(screen.stdout)}`;
      const bus = start(
        'dbus-daemon',
        ['--print-address', `--config-file=${join(root, 'scripts/desktop/session-bus.conf')}`],
        printing,
      );
      env.DBUS_SESSION_BUS_ADDRESS = await firstLine(bus.stdout);

      start(
        'gnome-keyring-daemon',
        ['--foreground', '--unlock', '--components=secrets'],
        ['pipe', 'ignore', 'ignore'],
      ).stdin.end('test');
      start('dunst', []);
      start('openbox', []);
      await waitFor('window manager', /window id/, 'xprop', '-root', '_NET_SUPPORTING_WM_CHECK');
      start('trayer', [
        '--edge',
        'bottom',
        '--align',
        'right',
        '--widthtype',
        'pixel',
        '--width',
        '200',
        '--height',
        '32',
      ]);
      await waitFor('tray', /\d/, 'xdotool', 'search', '--onlyvisible', '--class', 'trayer');
      await waitForService('keychain', 'org.freedesktop.secrets');
      await waitForService('notification server', 'org.freedesktop.Notifications');
    },

    async remove() {
      for (const { child, ended } of children) {
        child.kill();
        await ended;
      }
      rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
