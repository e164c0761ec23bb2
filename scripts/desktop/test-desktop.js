import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { root } from './root.js';
import { succeeds } from './run.js';

const START_DEADLINE_MS = 60_000;

/** What would lead a program to the developer's own files, screen or keychain. */
const PERSONAL =
  /^(XDG_|DBUS_|GNOME_|KDE_|PATCHBAY_|(WAYLAND_)?DISPLAY$|XAUTHORITY$|DESKTOP_SESSION$|ELECTRON_RUN_AS_NODE$)/;

const ping = (service) => `dbus-send --print-reply --dest=${service} / org.freedesktop.DBus.Peer.Ping`;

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

  function start(line, stdio = 'ignore') {
    const child = spawn('sh', ['-c', `exec ${line}`], { env, stdio, cwd: join(root, 'scripts/desktop') });
    children.unshift({ child, ended: once(child, 'exit') });
    return child;
  }

  /** Starts a server that prints where it listens. */
  async function addressOf(line) {
    const { stdout } = start(line, ['ignore', 'pipe', 'ignore']);
    const [chunk] = await once(stdout, 'data', { signal: AbortSignal.timeout(START_DEADLINE_MS) });
    return String(chunk).trim();
  }

  /** Repeats a command until it succeeds. */
  async function waitFor(what, line) {
    const deadline = Date.now() + START_DEADLINE_MS;
    while (!succeeds('sh', ['-c', line], { env })) {
      if (Date.now() > deadline) throw new Error(`The test desktop's ${what} did not start.`);
      await sleep(50);
    }
  }

  return {
    env,

    /** Starts a Linux desktop: X server, session bus, unlocked keychain, window manager, tray and notifications. */
    async startDesktop() {
      // The server picks a free display itself, so that several desktops can start at once.
      env.DISPLAY = `:${await addressOf('Xvfb -displayfd 1 -noreset -nolisten tcp -screen 0 1440x900x24')}`;
      env.DBUS_SESSION_BUS_ADDRESS = await addressOf('dbus-daemon --print-address --config-file=session-bus.conf');
      start('gnome-keyring-daemon --foreground --unlock --components=secrets', ['pipe', 'ignore', 'ignore']).stdin.end(
        'test',
      );
      start('dunst');
      // Openbox overlooks a window that appears while it starts, and runs this command only once it has.
      start(`openbox --startup "touch '$HOME/managed'"`);
      await waitFor('window manager', 'test -e "$HOME/managed"');
      start('trayer --edge bottom --align right --widthtype pixel --width 200 --height 32');
      await waitFor('tray', 'xdotool search --onlyvisible --class trayer');
      await waitFor('keychain', ping('org.freedesktop.secrets'));
      await waitFor('notification server', ping('org.freedesktop.Notifications'));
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
