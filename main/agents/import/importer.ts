import type { Configuration } from '../../config/configuration.ts';
import type { ImportPreview, ImportSource } from '../../contract/apps.ts';
import { limits } from '../../contract/limits.ts';
import { Failure, problemOf } from '../../contract/problem.ts';
import type { Vault } from '../../secrets/vault.ts';
import type { Store } from '../../store/store.ts';
import type { AppConfig } from '../app-config.ts';
import type { App, Machine } from '../apps.ts';
import type { Path } from '../formats/format.ts';
import { type Addition, additionOf } from './addition.ts';
import { type Candidate, candidatesOf } from './candidates.ts';
import { mapValues } from './found-server.ts';
import { type Identity, identityOf, KnownServers, referencesOf } from './identity.ts';
import { legalName, Names, serverNames } from './names.ts';
import { readSources, userSource } from './sources.ts';

interface Dependencies {
  store: Store;
  vault: Vault;
  configuration: Pick<Configuration, 'load' | 'drafts' | 'addDrafts' | 'plans'>;
  machine: Machine;
  /** The address of `/mcp`. */
  url(): string;
  /** Hides a server's tools, by their own names, from every agent. */
  switchOff(server: string, tools: string[]): void;
}

/** The agent can do something for these servers that Patchbay cannot, so its own entry is still needed. */
const INCOMPLETE = [
  'header-helper-not-run',
  'auth-provider-not-imported',
  'deny-pattern-not-imported',
  'oauth-resource-not-imported',
];

function variablesOf({ server }: Candidate): string[] {
  const names: string[] = [];
  mapValues(server, (pieces) =>
    names.push(...pieces.flatMap((piece) => (piece.kind === 'variable' ? [piece.name] : []))),
  );
  return names;
}

/** Its own name, and then that with the project or the app that sets it apart. */
function wishesOf({ origin, guess }: Candidate): [string, ...string[]] {
  const own = legalName(origin.name) || legalName(guess) || 'server';
  const from = legalName(origin.project?.split(/[\\/]/).findLast(Boolean) ?? '');
  return from ? [own, `${own}_${from}`] : [own];
}

/** Brings other apps' servers into agent.yaml, and their secrets into the keychain. */
export class Importer {
  readonly #deps: Dependencies;
  readonly #known: KnownServers;

  constructor(deps: Dependencies) {
    this.#deps = deps;
    this.#known = new KnownServers(deps.store, deps.vault);
  }

  async preview(source: ImportSource): Promise<ImportPreview> {
    const { write, ...rest } = await this.#plan(source);
    return { servers: write([], {}).map(({ shown }) => shown), ...rest };
  }

  async apply(
    source: ImportSource,
    ids: string[] | undefined,
    answers: Record<string, string>,
  ): Promise<ImportPreview> {
    const { write, ...rest } = await this.#plan(source);
    const chosen = (stored: string[]) => write(stored, answers).filter(({ shown }) => ids?.includes(shown.id) ?? true);
    let additions = chosen([]);
    if (ids && additions.length < new Set(ids).size) {
      throw new Failure({
        code: 'changed-meanwhile',
        message: 'The servers are no longer as the preview showed them, so nothing was imported.',
        fix: 'Look at the preview again.',
      });
    }
    if (additions.length + this.#deps.configuration.drafts().length > limits.servers) {
      const message = `Nothing was imported: that would pass the limit of ${limits.servers} servers.`;
      throw new Failure({ code: 'too-many-servers', message, fix: 'Choose fewer of them.' });
    }
    if (additions.some(({ secrets }) => secrets.size > 0)) {
      additions = chosen(await this.#deps.vault.names().catch(nothingImported));
    } else if (additions.some(({ shown }) => shown.questions.length > 0)) {
      additions = chosen(await this.#deps.vault.names().catch(() => []));
    }
    await this.#add(additions);
    return { servers: additions.map(({ shown }) => shown), ...rest };
  }

  /** The entries of an app's file that Patchbay can stand in for. */
  async originalsIn(app: App, config: AppConfig): Promise<Path[]> {
    const { configuration, machine, url } = this.#deps;
    const { candidates } = candidatesOf([userSource(app, config)], machine, url());
    if (candidates.length === 0) return [];
    await configuration.load();
    const find = await this.#known.among(configuration.drafts());
    const runs = (name: string) => configuration.plans.some((plan) => plan.name === name && plan.spec);
    return candidates.flatMap(({ server, path }) => {
      const ours = find(identityOf(server));
      const complete = !server.warnings.some(({ code }) => INCOMPLETE.includes(code));
      return path && ours && complete && (runs(ours.name) || !server.enabled) ? [path] : [];
    });
  }

  async #plan(source: ImportSource) {
    const { configuration, machine, url } = this.#deps;
    const { sources, problems } = await readSources(source, machine);
    const { candidates, skipped } = candidatesOf(sources, machine, url());
    await configuration.load();
    const drafts = configuration.drafts();
    const find = await this.#known.among(drafts);

    const groups = new Map<string, { identity: Identity; group: [Candidate, ...Candidate[]] }>();
    for (const candidate of candidates) {
      const identity = identityOf(candidate.server);
      const ours = find(identity);
      const same = groups.get(identity.exact);
      if (ours) {
        skipped.push({ ...candidate.origin, reason: 'already-imported', message: `Patchbay has it as ${ours.name}.` });
      } else if (same) same.group.push(candidate);
      else groups.set(identity.exact, { identity, group: [candidate] });
    }

    const names = serverNames(drafts.map(({ name }) => name));
    const ids = new Names([]);
    const servers = [...groups.values()].map(({ identity, group }) => ({
      identity,
      group,
      id: ids.claim(identity.shape.slice(0, 12)),
      name: names.claim(...wishesOf(group[0])),
    }));
    const inUse = [...drafts.flatMap(referencesOf).map(({ name }) => name), ...candidates.flatMap(variablesOf)];
    /** `stored` are the keychain's names, which only storing needs to know. */
    const write = (stored: string[], answers: Record<string, string>) => {
      const variables = new Names([...inUse, ...stored]);
      return servers.map((server) => ({ ...additionOf(server, variables, answers), identity: server.identity }));
    };
    return { write, skipped, problems };
  }

  async #add(additions: (Addition & { identity: Identity })[]): Promise<void> {
    const { configuration, switchOff, vault } = this.#deps;
    const stored: string[] = [];
    const records: (() => void)[] = [];
    try {
      for (const { draft, identity, secrets } of additions) {
        records.push(await this.#known.prepare(draft, identity));
        for (const [name, value] of secrets) {
          await vault.set(name, value);
          stored.push(name);
        }
      }
      // Before the servers start, so that no agent ever sees these tools.
      for (const { draft, switchedOff } of additions) if (switchedOff.length > 0) switchOff(draft.name, switchedOff);
      await configuration.addDrafts(additions.map(({ draft }) => draft));
    } catch (error) {
      for (const name of stored) await vault.delete(name).catch(() => undefined);
      nothingImported(error);
    }
    for (const record of records) record();
  }
}

function nothingImported(error: unknown): never {
  const problem = problemOf(error);
  throw new Failure({ ...problem, message: `Nothing was imported. ${problem.message}` });
}
