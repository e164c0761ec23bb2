import type { JsonObject } from '../protocol/json.ts';
import type { App, Launch } from './apps.ts';

/** The name of Patchbay's entry in other apps. Exposed tool names are budgeted for its length. */
export const OWN_NAME = 'patchbay';

/** How agents reach this install. */
export interface Address {
  /** The address of `/mcp`. */
  url(): string;
  /** Runs `patchbay` by absolute path. */
  cliCommand: Launch;
}

export interface EntryChoice {
  token: string;
  server?: string;
  transport?: 'http' | 'sse' | 'stdio';
}

/** The transport asked for where both sides have it, and otherwise the app's best. `/sse` serves no single server. */
export function transportFor(app: App, { server, transport }: Omit<EntryChoice, 'token'>): 'http' | 'sse' | 'stdio' {
  if (transport === 'stdio' || !app.http) return 'stdio';
  return transport === 'sse' && app.sse && server === undefined ? 'sse' : 'http';
}

/** Patchbay's entry, in the app's own words. */
export function ownEntry(app: App, { url, cliCommand }: Address, choice: EntryChoice): JsonObject {
  const { token, server } = choice;
  const headers = { Authorization: `Bearer ${token}` };
  const transport = transportFor(app, choice);
  if (transport === 'sse' && app.sse) return app.sse(new URL('/sse', url()).href, headers);
  if (transport === 'http' && app.http) {
    return app.http(server === undefined ? url() : `${url()}/${encodeURIComponent(server)}`, headers);
  }
  return app.stdio({
    command: cliCommand.command,
    args: [...cliCommand.args, 'stdio', ...(server === undefined ? [] : ['--server', server])],
    env: { ...cliCommand.env, PATCHBAY_TOKEN: token },
  });
}
