import { basename, dirname, isAbsolute, resolve } from 'node:path';
import { readUserFile } from '../../config/user-file.ts';
import type { ImportSource } from '../../contract/apps.ts';
import { limits } from '../../contract/limits.ts';
import { Failure, type Problem, problemOf } from '../../contract/problem.ts';
import { isObject, type JsonObject } from '../../protocol/json.ts';
import { type AppConfig, readAppConfig } from '../app-config.ts';
import { existingFilesOf } from '../app-files.ts';
import { APPS, type App, foldersOf, type Machine, type VariableSyntax } from '../apps.ts';
import type { Path } from '../formats/format.ts';
import { formatOf } from '../formats/format-of.ts';
import type { Parsed } from './command-lines.ts';
import { appOf, bareEntriesOf, type Entry, entriesOf } from './entries.ts';
import { parsedWith, parsePasted } from './pasted.ts';
import { COMMON_SYNTAXES } from './variables.ts';

/** A config, with what is known of where it came from. */
export interface Source {
  file: string | null;
  app?: App;
  syntaxes: readonly VariableSyntax[];
  document: JsonObject;
  entries: Entry[];
  repeated: Path[];
  /** Where its relative paths start. A user-level file has no such place: the agent uses whatever folder it is in. */
  folder?: string;
}

const APP_FOLDER = /^\.(vscode|cursor|gemini|codex|zed|devin|claude|claude-plugin|opencode|roo|kiro)$/;

const refused = (message: string, fix: string) => new Failure({ code: 'invalid-source', message, fix });

export function userSource(app: App, { file, text, document }: AppConfig): Source {
  const repeated = formatOf(file).repeated(text);
  return { file, app, syntaxes: app.variables, document, entries: entriesOf(document), repeated };
}

function looseSource(file: string | null, parsed: Parsed, folder: string | undefined): Source {
  const { document: root } = parsed;
  const document = isObject(root) ? root : { mcpServers: root };
  const app = parsed.app === 'shell' ? undefined : (parsed.app ?? appOf(file, document));
  const entries = entriesOf(document);
  return {
    file,
    app,
    syntaxes: parsed.app === 'shell' ? [] : (app?.variables ?? COMMON_SYNTAXES),
    document,
    entries: entries.length > 0 ? entries : bareEntriesOf(document),
    repeated: parsed.repeated ?? [],
    folder,
  };
}

async function fromFile(file: string, machine: Machine): Promise<Source[]> {
  const { text, exists } = await readUserFile(file, limits.importBytes);
  if (!exists) {
    throw new Failure({ code: 'file-not-found', message: `${file} does not exist.`, fix: 'Check the path.' });
  }
  if (/\.ya?ml$/i.test(file)) {
    throw refused(`${file} is YAML, which is not imported.`, 'An agent.yaml is served in place: use `patchbay link`.');
  }
  const owner = APPS.find((app) => existingFilesOf(app, machine).includes(file));
  const parsed: Parsed[] =
    /\.(jsonc?|toml)$/i.test(file) && !text.trimStart().startsWith('```')
      ? [{ ...parsedWith(formatOf(file), text, file), app: owner }]
      : parsePasted(text, file);
  // A project keeps its config at its top, or in a folder such as .vscode.
  const above = dirname(file);
  const folder = APP_FOLDER.test(basename(above)) ? dirname(above) : above;
  const userLevel = owner !== undefined || (folder === foldersOf(machine).home && above !== folder);
  return parsed.map((config) => looseSource(file, config, userLevel ? undefined : folder));
}

async function scan(machine: Machine): Promise<{ sources: Source[]; problems: Problem[] }> {
  const sources: Source[] = [];
  const problems: Problem[] = [];
  for (const app of APPS) {
    for (const file of existingFilesOf(app, machine)) {
      try {
        sources.push(userSource(app, await readAppConfig(file)));
      } catch (error) {
        problems.push(problemOf(error));
      }
    }
  }
  return { sources, problems };
}

export async function readSources({ file, text, folder }: ImportSource, machine: Machine) {
  if (file !== undefined && text !== undefined) throw refused('Both a file and text were given.', 'Give one of them.');
  if ([file, folder].some((path) => path !== undefined && !isAbsolute(path))) {
    throw refused('The path is not absolute.', 'Give the whole path.');
  }
  if (file !== undefined) return { sources: await fromFile(resolve(file), machine), problems: [] };
  if (text === undefined) return scan(machine);
  if (Buffer.byteLength(text) > limits.configBytes) {
    throw refused(`The text is larger than the limit of ${limits.configBytes / 2 ** 20} MiB.`, 'Import it as a file.');
  }
  return { sources: parsePasted(text, 'The text').map((parsed) => looseSource(null, parsed, folder)), problems: [] };
}
