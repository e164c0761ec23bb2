// The memory and CPU of the packaged app (`npm run package` first) with one idle server and no window. Linux only.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { sandboxArguments } from './electron-runtime.js';
import { packaged } from './packaged-paths.js';
import { referenceServer, waitUntilReady } from './reference-server.js';
import { FOR_ITS_FEATURES, FOR_THE_APP, FOR_THE_TEST_DESKTOP, requirePackages } from './system-packages.js';
import { createTestUser } from './test-desktop.js';

const SETTLE_SECONDS = 45;
const SAMPLE_SECONDS = 60;
const TICKS_PER_SECOND = 100;

/** Sums over the app's own processes. Servers run in sessions of their own, and are left out. */
function sample(session) {
  const pids = execFileSync('ps', ['-o', 'pid=', '-s', String(session)], { encoding: 'utf8' }).match(/\d+/g);
  const sum = (file, valueIn) =>
    pids.reduce((total, pid) => total + valueIn(readFileSync(`/proc/${pid}/${file}`, 'utf8')), 0);
  const megabytes = (field) =>
    Math.round(sum('smaps_rollup', (text) => Number(text.match(`\n${field}: +(\\d+)`)[1])) / 1024);
  const ticks = sum('stat', (text) => {
    const [user, system] = text.split(') ')[1].split(' ').slice(11);
    return Number(user) + Number(system);
  });
  return { processes: pids.length, pss: megabytes('Pss'), anonymous: megabytes('Pss_Anon'), ticks };
}

async function measure(when, session) {
  await sleep(SETTLE_SECONDS * 1000);
  const before = sample(session);
  await sleep(SAMPLE_SECONDS * 1000);
  const { processes, pss, anonymous, ticks } = sample(session);
  const cpu = ((100 * (ticks - before.ticks)) / TICKS_PER_SECOND / SAMPLE_SECONDS).toFixed(2);
  console.log(`${when}: ${processes} processes, ${pss} MB PSS (${anonymous} MB anonymous), ${cpu}% of a core`);
}

await requirePackages({ ...FOR_THE_APP, ...FOR_ITS_FEATURES, ...FOR_THE_TEST_DESKTOP });
const user = createTestUser();
try {
  await user.startDesktop();
  const env = { ...user.env, PATCHBAY_HOME: join(user.env.HOME, 'patchbay'), PATCHBAY_PORT: '0' };
  mkdirSync(env.PATCHBAY_HOME);
  writeFileSync(join(env.PATCHBAY_HOME, 'agent.yaml'), referenceServer);
  // In a session of its own, by which its processes are found.
  const app = spawn(packaged.app, [...sandboxArguments, '--hidden'], { env, stdio: 'ignore', detached: true });
  try {
    await waitUntilReady(packaged.command, { env });
    await measure('Started at login', app.pid);

    execFileSync(packaged.app, sandboxArguments, { env, stdio: 'ignore' });
    // `getactivewindow` fails unless the window has opened.
    execFileSync('xdotool', 'sleep 15 getactivewindow key --window 0 ctrl+w'.split(' '), { env });
    await measure('Window opened, then closed', app.pid);
  } finally {
    app.kill();
    await once(app, 'exit');
  }
} finally {
  await user.remove();
}
