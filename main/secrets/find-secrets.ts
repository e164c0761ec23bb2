import { looksSecret, namesSecret } from '../contract/secret-like.ts';
import { REDACTED } from './redactor.ts';

type Span = [start: number, end: number];

/** Each finds a `value` inside a longer text, and the `key` that it stands under. */
const KEYED = [
  /(?<![\w.-]|=[\w.-]{1,64}=)(?<key>[\w.-]+)=(?=(?<quote>["']?)(?<value>(?<=")[^"]+|(?<=')[^']+|[^\s&;"']{1,8192}))/dg,
  /"(?<key>[\w.-]+)"\s*:\s*"(?:(?:bearer|basic|token) )?(?<value>(?:[^"\\]|\\.){1,8192})"/dgi,
  /(?:^|["'\s])(?<key>[\w-]+): *(?!\/\/)(?:(?:bearer|basic|token) +)?(?<value>[^\s"']+)/dgi,
  /(?<!\S)--?(?<key>[a-z][\w-]*) +["']?(?<value>(?<=")[^"]+|(?<=')[^']+|[^\s"'-][^\s"']*)/dgi,
  /;\s*(?<key>\w+)=(?<value>[^;"']+)(?=;)/dg,
  /\$\{(?:\w+:)?(?<key>\w+):-(?<value>[^{}]+)\}/dg,
  /\/(?<key>token|key|api[-_]?key|secret)\/(?<value>[^\s/?#]{8,})/dgi,
];
/** A token that gives itself away by its shape. After `@` or `:` it is a commit or an image digest. */
const WORD = /(?<=^|[\s/="'])(?<value>[\w.+-]{20,}={0,2})(?=$|[\s/?&#"'])/dg;
const ALWAYS = [
  // What follows the colon is a password, unless it is a port.
  /:\/\/[^\s/:@[]*:(?!\d+[/?#])(?<value>[^\s/?]{1,512}|[^\s@"']{1,512})@/dg,
  /^[\w.-]+:(?<value>\S+)@(?:tcp|unix)\(/dg,
  /https?:\/\/(?<value>[^\s/:@?]{8,})@/dgi,
  /\bbearer +(?<value>[\w.~+/=-]{8,})/dgi,
  // Hosted servers hand out addresses whose only protection is such an id.
  /https?:\/\/[^\s?]{1,200}\/(?<value>[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})(?![\w-])/dgi,
];

/** A query, a connection string or a shell line, where more follows the first value. */
const GOES_ON = /[;&]\w+=|\s(?:--?[a-z]|&&)/;

function spansBy(pattern: RegExp, text: string, counts: (key: string, value: string) => boolean): Span[] {
  return [...text.matchAll(pattern)].flatMap(({ groups, indices }) => {
    const span = indices?.groups?.value;
    const value = groups?.value ?? '';
    return span && !value.includes('${') && counts(groups?.key ?? '', value) ? [span] : [];
  });
}

const isSecretPart = (key: string, value: string) => !value.includes('://') && looksSecret(key, value);

function secretSpans(key: string, text: string): Span[] {
  if (/webhook/i.test(key) && /^https:\/\/[^/]+\/[^$]+$/.test(text)) return [[0, text.length]];
  const structured = /^\s*(?:\{\s*"|[\w+]+:\/\/)/.test(text);
  if (!structured && looksSecret(key, text) && (namesSecret(key) || !/:\/\/|=[^=]/.test(text))) {
    return [[/^\s*(?:(?:bearer|basic|token) +)?/i.exec(text)?.[0].length ?? 0, text.trimEnd().length]];
  }
  const assigned = /^-{0,2}([\w.-]+)=(?!["'])(.+)$/s.exec(text);
  if (assigned?.[1] && assigned[2] && isSecretPart(assigned[1], assigned[2]) && !GOES_ON.test(text)) {
    return [[text.length - assigned[2].length, text.length]];
  }
  const keyed = KEYED.flatMap((pattern) => spansBy(pattern, text, isSecretPart));
  const shaped = /\s|:\/\//.test(text) ? spansBy(WORD, text, looksSecret) : [];
  return [...keyed, ...shaped, ...ALWAYS.flatMap((pattern) => spansBy(pattern, text, () => true))];
}

/** Rewrites each literal secret in a value: the whole of it, or a part of a URL, of JSON or of a command line. */
export function replaceSecrets(key: string, text: string, replace: (secret: string, at: number) => string): string {
  let result = '';
  let copied = 0;
  for (const [start, end] of secretSpans(key, text).sort((a, b) => a[0] - b[0] || b[1] - a[1])) {
    if (end <= copied) continue;
    const from = Math.max(start, copied);
    result += text.slice(copied, from) + replace(text.slice(from, end), from);
    copied = end;
  }
  return result + text.slice(copied);
}

export function findSecrets(key: string, text: string): string[] {
  return secretSpans(key, text).map(([start, end]) => text.slice(start, end));
}

export const maskSecrets = (key: string, text: string): string => replaceSecrets(key, text, () => REDACTED);

/** The flag that an argument is the value of, as `--token` in `--token abc`. */
export function flagOf(args: string[], index: number): string {
  const previous = args[index - 1] ?? '';
  return /^--?[\w-]+$/.test(previous) && !args[index]?.startsWith('--') ? previous : '';
}

const ORDINARY_NAME =
  /(?:^|[_-])(?:home|path|dir|root|file|shell|pwd|lang|locale|tz|host|hostname|domain|port|user|username|logname|email|name|region|model|level|env|mode|version|type|accept|agent|package|image)$/i;
const ORDINARY_VALUE = /\s|^(?:-|~|\.{1,2}[\\/]|[A-Za-z]:[\\/]|\/[\w./@-]*$|[\w+]+:\/\/)|^[a-z]{1,12}$|^[\d.]{1,15}$/;

/**
 * A wider net, for values that someone chose to keep out of the file: whatever is not plainly a path, an address,
 * a number or a word.
 */
export function mayBeSecret(name: string, value: string): boolean {
  if (namesSecret(name) && looksSecret(name, value)) return true;
  if (ORDINARY_VALUE.test(value)) return false;
  return looksSecret(name, value) || (value.length >= 8 && !ORDINARY_NAME.test(name));
}
