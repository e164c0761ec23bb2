import { createReadStream, createWriteStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import { printJson, say } from '../output.ts';
import type { Session } from '../session.ts';

/** A board can be larger than a control message, and the gateway cannot reach this command's pipes. */
async function throughFile<Result>(work: (file: string) => Promise<Result>): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), 'patchbay-board-'));
  try {
    return await work(join(folder, 'board.json'));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

const tasks = (count: number) => `${count} ${count === 1 ? 'task' : 'tasks'}`;

export function registerTransfer(task: Command, session: Session): void {
  task
    .command('export [file]')
    .description('Write the whole board as JSON, by default to stdout')
    .action((target = '-') =>
      throughFile(async (file) => {
        const report = await session.call('board.export', { file });
        const output = target === '-' ? process.stdout : createWriteStream(target, { mode: 0o600 });
        await pipeline(createReadStream(file), output);
        if (target !== '-') say(`Exported ${tasks(report.tasks)} to ${target}.`);
      }),
    );

  task
    .command('import <file>')
    .description('Add the tasks of an export; - reads it from stdin')
    .option('--json', 'print the report as JSON')
    .action(async (source: string, { json }: { json?: true }) => {
      const report = await throughFile(async (file) => {
        await pipeline(source === '-' ? process.stdin : createReadStream(source), createWriteStream(file));
        return session.call('board.import', { file });
      });
      if (json) return printJson(report);
      say(`Added ${tasks(report.added)}.`);
      if (report.kept > 0) say(`Left ${tasks(report.kept)} unchanged that the board already had.`);
      for (const { from, to } of report.renumbered) say(`${from} is now ${to}, since its id was taken.`);
    });
}
