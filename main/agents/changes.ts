import { Failure } from '../contract/problem.ts';
import { isObject, type JsonObject } from '../protocol/json.ts';
import type { Vault } from '../secrets/vault.ts';
import { type AppConfig, digestOf, documentOf, edited } from './app-config.ts';
import type { App } from './apps.ts';
import type { Connection, Removal, Standing } from './connection.ts';
import { withoutEntry } from './footprint.ts';
import { valueAt } from './formats/format.ts';
import { type Address, ownEntry } from './own-entry.ts';

/** An app as it is now. */
export interface Situation extends Standing {
  app: App;
  config: AppConfig;
  connection: Connection | undefined;
}

type Unsealer = Pick<Vault, 'unseal'>;

/** The text with a working entry. Keys that the user added to an entry of ours stay. */
export function connectedText(now: Situation, address: Address, newToken: string | undefined): string {
  const { app, config, connection, entry, path, problem, token } = now;
  const set = (value: JsonObject) => edited(config.file, config.text, path, value);
  if (newToken === undefined && entry && problem?.code === 'old-address') {
    const moved = Object.assign(new URL(entry.server.url ?? ''), { port: new URL(address.url()).port }).href;
    const key = Object.keys(entry.written).find((name) => entry.written[name] === entry.server.url);
    if (key) return set({ ...entry.written, [key]: moved });
  } else if (newToken === undefined && problem?.code !== 'bridge-moved') return config.text;

  const transport = connection && entry?.server.env.PATCHBAY_TOKEN ? 'stdio' : undefined;
  const fresh = ownEntry(app, address, { token: newToken ?? token ?? '', transport });
  const sameKind = connection && entry && Object.keys(fresh).every((key) => Object.hasOwn(entry.written, key));
  return set(sameKind ? { ...entry.written, ...fresh } : fresh);
}

/** Undoes removals, the latest first: exactly while nothing else has changed the file, and otherwise entry by entry. */
export async function withOriginals({ file, text }: AppConfig, removals: Removal[], vault: Unsealer): Promise<string> {
  let result = text;
  for (const { sealed, successor, paths } of removals.toReversed()) {
    const before = await vault.unseal(sealed);
    if (digestOf(result) === successor) {
      result = before;
      continue;
    }
    const originals = documentOf(file, before);
    for (const path of paths) {
      const original = valueAt(originals, path);
      const taken = valueAt(documentOf(file, result), path) !== undefined;
      if (isObject(original) && !taken) result = edited(file, result, path, original);
    }
  }
  return result;
}

/** The text once Patchbay has left. Null when the file goes too. */
export async function disconnectedText(now: Situation, vault: Unsealer, restore: boolean): Promise<string | null> {
  const { app, config, connection, entry, path } = now;
  if (!config.exists) return null;
  const { backup, removals = [], footprint } = connection ?? {};
  if (backup?.successor === digestOf(config.text) && (restore || removals.length === 0)) {
    // With the keychain locked, the entry can still be taken out.
    const before = await vault.unseal(backup.sealed).catch(() => undefined);
    if (before !== undefined) return before;
  }
  const text = await withOriginals(config, restore ? removals : [], vault).catch((error) => {
    if (!(error instanceof Failure)) throw error;
    throw new Failure({
      code: error.problem.code,
      message: `The servers that were taken out of ${config.file} cannot be put back. ${error.problem.message}`,
      fix: `${error.problem.fix} Or leave them out with \`patchbay disconnect ${app.id} --no-restore\`.`,
    });
  });
  return entry ? withoutEntry(config.file, text, path, footprint) : text;
}
