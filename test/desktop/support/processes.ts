import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

function read(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8').replaceAll('\0', ' ');
  } catch {
    // It has ended, or belongs to another user.
    return '';
  }
}

/** Processes that a test started: only they have its scratch folder in their environment or arguments. Linux only. */
export function processesUnder(folder) {
  if (process.platform !== 'linux') return [];
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => ({ pid: Number(pid), command: read(pid, 'cmdline') }))
    .filter(({ pid, command }) => command.includes(folder) || read(pid, 'environ').includes(folder));
}

export function endProcessesUnder(folder) {
  const pids = processesUnder(folder).map(({ pid }) => String(pid));
  // Unlike process.kill, the command does not mind one that has ended since.
  if (pids.length > 0) spawnSync('kill', ['-KILL', ...pids]);
}
