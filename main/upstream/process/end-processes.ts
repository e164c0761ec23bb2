import { execFile } from 'node:child_process';
import { setTimeout as delay } from 'node:timers/promises';
import { familyOf, type ProcessIdentity, readProcessTable } from './process-table.ts';

const GRACE_MS = 1500;
const POLL_MS = 25;

function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}

export const taskkillArguments = (pids: number[]): string[] => [
  '/T',
  '/F',
  ...pids.flatMap((pid) => ['/PID', String(pid)]),
];

/** Asks these processes and their descendants to end, then forces them. `group` is a process group known to be ours. */
export async function endProcesses(known: ProcessIdentity[], group?: number): Promise<void> {
  let family = known;
  const survey = async () => {
    const table = await readProcessTable();
    family = familyOf(table, [...family, ...table.filter((entry) => entry.group === group)]);
    return family.map(({ pid }) => pid);
  };
  const mayRun = () => (group !== undefined && signal(-group, 0)) || family.some(({ pid }) => signal(pid, 0));
  if (!mayRun()) return;

  if (process.platform === 'win32') {
    const pids = await survey();
    if (pids.length === 0) return;
    await new Promise((done) => execFile('taskkill', taskkillArguments(pids), { windowsHide: true }, done));
    return;
  }
  for (const name of ['SIGTERM', 'SIGKILL'] as const) {
    const pids = await survey();
    if (group !== undefined && (name === 'SIGKILL' || pids.length === 0)) signal(-group, name);
    for (const pid of pids) signal(pid, name);
    for (let waited = 0, wait = POLL_MS; waited < GRACE_MS; waited += wait, wait *= 2) {
      await delay(wait);
      // A zombie that nobody reaps still takes signals, so the table has the last word.
      if (!mayRun() || (await survey()).length === 0) return;
    }
  }
}
