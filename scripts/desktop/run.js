import { once } from 'node:events';
import { constants } from 'node:os';
import spawn from 'cross-spawn';
import { root } from './root.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/** Runs a program in the checkout and gives its exit code. A signal meant for this script is passed on to it. */
export async function run(command, args, options = {}) {
  const child = spawn(command, args, { cwd: root, stdio: 'inherit', ...options });
  const forward = (signal) => child.kill(signal);
  for (const signal of SIGNALS) process.on(signal, forward);
  try {
    const [code, signal] = await once(child, 'exit');
    return code ?? 128 + constants.signals[signal];
  } finally {
    for (const signal of SIGNALS) process.off(signal, forward);
  }
}

/** Runs one of package.json's scripts, and ends this one if it fails. */
export async function runScript(name) {
  const code = await run('npm', ['run', '--silent', name]);
  if (code !== 0) process.exit(code);
}

export const succeeds = (command, args, options = {}) =>
  spawn.sync(command, args, { stdio: 'ignore', ...options }).status === 0;

export const isRoot = process.getuid?.() === 0;

export const isCi = process.env.CI === 'true';

/** Something that this machine lacks. The message says how to get it. */
export class Lacking extends Error {}

/** For `catch`: gives the message of a Lacking, and throws anything else on. */
export function whatIsLacking(error) {
  if (error instanceof Lacking) return error.message;
  throw error;
}
