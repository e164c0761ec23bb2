import { type Command, InvalidArgumentError } from 'commander';

export interface BoardOptions {
  server?: string;
  json?: true;
}

/** A subcommand that works on the local board or on a server's. */
export const boardCommand = (task: Command, usage: string, description: string): Command =>
  task
    .command(usage)
    .description(description)
    .option('--server <name>', "use this server's board")
    .option('--json', 'print JSON');

export function wholeNumber(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above zero.');
  return Number(text);
}
