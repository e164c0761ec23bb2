import { spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { Socket } from 'node:net';
import { arrayOf, type Json, objectOf, parseJson, stringOf } from '../protocol/json.ts';

export type KeytarCall = [
  method: 'findCredentials' | 'findPassword' | 'setPassword' | 'deletePassword',
  ...values: string[],
];

export type KeytarOutcome =
  { kind: 'answered'; results: Json[] } | { kind: 'refused'; reason: string } | { kind: 'crashed' | 'silent' };

/** Values travel by pipe, never as arguments. It kills itself, because a plain exit waits for a call that hangs. */
const SCRIPT = `
const end = () => process.kill(process.pid, 'SIGKILL');
require('node:readline').createInterface({ input: process.stdin }).on('close', end).once('line', async (line) => {
  const reply = (message) => process.stdout.write(JSON.stringify(message), end);
  try {
    const { module, calls } = JSON.parse(line);
    const keytar = require(module);
    process.stdout.write(' ');
    const results = [];
    for (const [method, ...values] of calls) results.push(await keytar[method](...values));
    reply({ results });
  } catch (error) {
    reply({ reason: error.message });
  }
});`;

function outcomeOf(output: string, killed: boolean): KeytarOutcome {
  try {
    const reply = objectOf(parseJson(output));
    const reason = stringOf(reply.reason);
    return reason === undefined ? { kind: 'answered', results: arrayOf(reply.results) } : { kind: 'refused', reason };
  } catch {
    return { kind: killed ? 'silent' : 'crashed' };
  }
}

/**
 * Makes keytar calls, in order, in a process of their own. In ours, a call that waits on a prompt would hold a thread
 * of the pool and block exit for good, and listing a locked Secret Service would crash the gateway.
 * `waitedMs` is how long the keychain took, if it was reached. The process never keeps ours alive, and ends with it.
 */
export function runKeytar(
  calls: KeytarCall[],
  { env, signal, timeout }: { env: NodeJS.ProcessEnv; signal: AbortSignal; timeout: number },
): Promise<KeytarOutcome & { waitedMs?: number }> {
  return new Promise((resolve) => {
    const module = createRequire(import.meta.url).resolve('keytar');
    const child = spawn(process.execPath, ['-e', SCRIPT], {
      env: { ...env, ELECTRON_RUN_AS_NODE: '1', NODE_OPTIONS: undefined },
      stdio: ['pipe', 'pipe', 'ignore'],
      windowsHide: true,
      killSignal: 'SIGKILL',
      signal,
    });
    const timer = setTimeout(() => child.kill('SIGKILL'), timeout).unref();
    let output = '';
    let askedAt: number | undefined;
    const finish = (outcome: KeytarOutcome) => {
      clearTimeout(timer);
      child.stdin.destroy();
      resolve({ ...outcome, waitedMs: askedAt && Date.now() - askedAt });
    };
    child.on('error', (error) => finish({ kind: 'refused', reason: error.message }));
    child.on('close', () => finish(outcomeOf(output, child.killed)));
    child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
      askedAt ??= Date.now();
      output += chunk;
    });
    child.stdin.on('error', () => undefined).write(`${JSON.stringify({ module, calls })}\n`);
    child.unref();
    for (const pipe of [child.stdin, child.stdout]) if (pipe instanceof Socket) pipe.unref();
  });
}
