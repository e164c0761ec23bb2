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

/** The app's own processes, which all run its binary. Servers are left out. */
function sample(session) {
  const lines = execFileSync('ps', ['-ww', '-o', 'pid=,args=', '-s', String(session)], { encoding: 'utf8' });
  return lines
    .trim()
    .split('\n')
    .map((line) => {
      const pid = Number.parseInt(line, 10);
      const memory = readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8');
      const megabytes = (field) => Number(new RegExp(`^${field}: +(\\d+)`, 'm').exec(memory)[1]) / 1024;
      const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13);
      const kind = /--type=(\S+)/.exec(line)?.[1] ?? 'main';
      return { kind, pss: megabytes('Pss'), own: megabytes('Pss_Anon'), ticks: Number(user) + Number(system) };
    });
}

async function measure(when, session) {
  const total = (processes, field) => processes.reduce((sum, entry) => sum + entry[field], 0);
  await sleep(SETTLE_SECONDS * 1000);
  const before = sample(session);
  await sleep(SAMPLE_SECONDS * 1000);
  const after = sample(session);
  const cpu = (100 * (total(after, 'ticks') - total(before, 'ticks'))) / TICKS_PER_SECOND / SAMPLE_SECONDS;
  console.log(
    `${when}: ${total(after, 'pss').toFixed(0)} MB PSS, of which ${total(after, 'own').toFixed(0)} MB is not backed by files; ${cpu.toFixed(2)}% of a core`,
  );
  console.log(`  ${after.map(({ kind, pss }) => `${kind} ${pss.toFixed(0)}`).join(', ')}`);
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
    const window = ['search', '--sync', '--onlyvisible', '--name', '– Patchbay$'];
    execFileSync('xdotool', [...window, 'sleep', '5', 'windowactivate', '--sync', 'key', '--window', '0', 'ctrl+w'], {
      env,
    });
    await measure('Window opened, then closed', app.pid);
  } finally {
    app.kill();
    await once(app, 'exit');
  }
} finally {
  await user.remove();
}
