import type { Configuration } from '../config/configuration.ts';
import type { Vault } from '../secrets/vault.ts';
import type { Store } from '../store/store.ts';
import { Connections, type Tokens } from './connections.ts';
import { Importer } from './import/importer.ts';
import type { Address, EntryChoice } from './own-entry.ts';
import { snippets } from './snippets.ts';

export interface AppDependencies extends Address {
  store: Store;
  vault: Vault;
  configuration: Configuration;
  tokens: Tokens;
  hasProfile(name: string): boolean;
  /** Hides a server's tools, by their own names, from every agent. */
  switchOff(server: string, tools: string[]): void;
  env: NodeJS.ProcessEnv;
  platform?: NodeJS.Platform;
}

export function otherApps(deps: AppDependencies) {
  const machine = { env: deps.env, platform: deps.platform ?? process.platform };
  const importer = new Importer({ ...deps, machine });
  return {
    importer,
    connections: new Connections({
      ...deps,
      machine,
      address: deps,
      originalsIn: (app, config) => importer.originalsIn(app, config),
    }),
    snippets: (choice: Partial<EntryChoice>) => snippets(machine, deps, choice),
  };
}
