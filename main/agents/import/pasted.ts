import { Failure } from '../../contract/problem.ts';
import { isObject, type Json, objectOf } from '../../protocol/json.ts';
import { type App, appNamed } from '../apps.ts';
import { json } from '../formats/json.ts';
import { toml } from '../formats/toml.ts';
import { addCommandEntry } from './add-command.ts';
import { splitPair } from './found-server.ts';
import { shellWords } from './shell-words.ts';
import { variableMark } from './variables.ts';

/** A config, or what a line of text amounts to as one. */
export interface Parsed {
  document: Json;
  /** Whose syntax it is in, when the text itself says so. `shell` when a shell has had the last word on variables. */
  app?: App | 'shell';
}

const notUnderstood = (source: string, line: number, why: string) =>
  new Failure({
    code: 'unparsable',
    message: `${source}, line ${line}: ${why}.`,
    fix: 'Give a JSON or TOML config, a URL, or a command line such as `claude mcp add ...`.',
  });

function fromLink(link: string, source: string): Json | undefined {
  const query = link.slice(link.indexOf('?') + 1);
  const fields = new URLSearchParams(query.replaceAll('+', '%2B'));
  const [name, config] = [fields.get('name') ?? undefined, fields.get('config')];
  if (
    /^(cursor:\S*\/mcp\/install|https:\/\/cursor\.com\/\S*install-mcp|https:\/\/[\w.]*vscode\.dev\/redirect\/mcp\/install)\?/.test(
      link,
    ) &&
    config
  ) {
    const text = config.startsWith('{') ? config : Buffer.from(config, 'base64').toString();
    const entry = objectOf(json.parse(text, source));
    return Object.values(entry).every(isObject)
      ? entry
      : { ...entry, name, inputs: json.parse(fields.get('inputs') ?? '[]', source) };
  }
  const encoded = /^vscode(-insiders)?:mcp\/install\?/.test(link) && new URLSearchParams(`v=${query}`).get('v');
  return encoded ? json.parse(encoded, source) : undefined;
}

function fromLine(line: string, source: string, number: number): Parsed {
  const here = `${source}, line ${number}`;
  if (/^[a-z][\w+.-]*:(\/\/|mcp\/)\S+$/i.test(line)) return { document: fromLink(line, here) ?? { url: line } };

  const words = shellWords(line, { variables: true })?.map((word) => word.replace(/^~(?=\/|$)/, variableMark('~')));
  if (!words)
    throw notUnderstood(source, number, 'it has an open quote, a pipe or something else that only a shell can run');
  const assignments = words.findIndex((word) => word !== 'env' && !/^[A-Za-z_]\w*=/.test(word));
  const [command = '', ...args] = words.slice(assignments);
  if (/^code(-insiders)?$/.test(command) && args[0] === '--add-mcp') {
    return { document: json.parse(args[1] ?? '', here), app: appNamed('vscode') };
  }
  const added = addCommandEntry(command, args, here);
  if (added) return added;
  // A sentence also splits into words.
  if (assignments < 0 || /^[A-Z][a-z]*[,:.!]?$|[:,]$|^[-*#<>[{]/.test(command)) {
    throw notUnderstood(source, number, 'this is not a config, a URL or a command line');
  }
  const env = Object.fromEntries(
    words.slice(0, assignments).flatMap((word) => [splitPair(word, '=')].filter((pair) => pair !== undefined)),
  );
  return { document: { command: [command, ...args], env }, app: 'shell' };
}

function fromLines(text: string, source: string): Parsed[] {
  const parsed: Parsed[] = [];
  // A line goes on past a final backslash, caret or backtick, and inside quotes.
  for (const { 0: written, index } of text.matchAll(
    /^[ \t]*#.*|(?:[\\^`][ \t]*\r?\n|\\.|'[^']*'|"(?:[^"\\]|\\[\s\S])*"|[^\r\n])+/gm,
  )) {
    const line = written
      .replace(/[\\^`][ \t]*\r?\n/g, ' ')
      .trim()
      .replace(/^[$%>] +/, '');
    if (line && !line.startsWith('#')) parsed.push(fromLine(line, source, text.slice(0, index).split('\n').length));
  }
  return parsed;
}

function fromBlock(block: string, source: string): Parsed[] {
  // A web page indents with no-break spaces.
  const text = block.replace(/^[ \t\u00A0]+/gm, (indent) => ' '.repeat(indent.length));
  const first = /^[ \t]*(?!\/\/|#)(\S.*)/m.exec(text)?.[1] ?? '';
  if (/^\s*(\[\s*mcp_servers\b|mcp_servers\s*[.=])/m.test(text)) return [{ document: toml.parse(text, source) }];
  // READMEs often show only the members to add.
  if (/^["“][^"”]*["”]\s*:/.test(first)) return [{ document: json.parse(`{${text}\n}`, source) }];
  if (/^([{[]|\/\*)/.test(first)) return [{ document: json.parse(text, source) }];
  return fromLines(text, source);
}

/** Reads whatever a README offers: JSON or a fragment of it, TOML, a URL, an install link, or command lines. */
export function parsePasted(pasted: string, source: string): Parsed[] {
  const text = pasted.replace(/^\uFEFF/, '');
  const fences = [...text.matchAll(/^[ \t]*```[^`\n]*\n([\s\S]*?)^[ \t]*```/gm)];
  if (fences.length === 0) return fromBlock(text, source);
  // The blank lines keep line numbers true.
  const blocks = fences.map(({ 1: body = '', index }) => '\n'.repeat(text.slice(0, index).split('\n').length) + body);
  // Among a README's blocks, a plain command is `npm install` more often than a server.
  return blocks.flatMap((block) =>
    blocks.length === 1 || /mcp[-_ ]?servers|"servers"|\bmcp add|"(command|url)"/i.test(block)
      ? fromBlock(block, source)
      : [],
  );
}
