import type { Command } from 'commander';

/** The items of `a, b`, after those of an earlier use of the option. */
export const commaList = (list: string, earlier: string[] = []): string[] => [
  ...new Set([...earlier, ...list.split(',').flatMap((item) => item.trim() || [])]),
];

/** Commander hands a misspelt subcommand to the default one, which would complain of its arguments. */
export const refusingUnknownCommands = (parent: Command): Command =>
  parent.hook('preSubcommand', (_parent, chosen) => {
    const [word = chosen.name()] = parent.args;
    if (word !== chosen.name() && !word.startsWith('-')) parent.error(`error: unknown command '${word}'`);
  });
