import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { Failure } from '../contract/problem.ts';
import { say } from './output.ts';

/** Reads one line at the terminal. With `hidden`, nothing typed is shown. */
export async function ask(question: string, { hidden = false } = {}): Promise<string> {
  const output = hidden ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stderr;
  const terminal = createInterface({ input: process.stdin, output, terminal: process.stdin.isTTY });
  if (hidden) process.stderr.write(question);
  try {
    return await new Promise((resolve, reject) => {
      const giveUp = () => reject(new Failure({ code: 'no-answer', message: 'Stopped without an answer.', fix: '' }));
      terminal.once('close', giveUp).question(question).then(resolve, giveUp);
    });
  } finally {
    terminal.close();
    if (hidden) say('');
  }
}

/** Asks before a change. Without a terminal only `--yes` agrees. */
export async function confirm(question: string, yes: boolean | undefined): Promise<boolean> {
  if (yes) return true;
  if (!process.stdin.isTTY) {
    throw new Failure({
      code: 'not-confirmed',
      message: 'There is no terminal to ask.',
      fix: 'Add --yes to go ahead.',
    });
  }
  return /^y(es)?$/i.test((await ask(`${question} [y/N] `)).trim());
}
