import type { Launch } from '../agents/apps.ts';
import type { appCalls } from '../contract/apps.ts';
import type { Handlers } from '../contract/call.ts';
import type { AgentInfo } from '../contract/tokens.ts';
import type { Store } from '../store/store.ts';

interface Dependencies {
  store: Store;
  vault: unknown;
  configuration: unknown;
  tokens: { list(): AgentInfo[]; create(name: string, profile?: string): string; revoke(name: string): void };
  /** The address of `/mcp`. */
  url(): string;
  /** Runs this install's `patchbay` by absolute path. */
  cliCommand: Launch;
  env: NodeJS.ProcessEnv;
  platform?: NodeJS.Platform;
  changed(): void;
}

/** The parsers are loaded on first use, to keep them out of the gateway's start. */
export function appHandlers(deps: Dependencies): Handlers<typeof appCalls> {
  const machine = { env: deps.env, platform: deps.platform ?? process.platform };
  return {
    'app.snippets': async (choice) => (await import('../agents/snippets.ts')).snippets(machine, deps, choice),
  };
}
