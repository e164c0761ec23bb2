import { namesSecret } from '../../contract/secret-like.ts';
import { replaceSecrets } from '../../secrets/find-secrets.ts';
import type { Range } from '../formats/format.ts';

/** Text that a shell or the server itself is meant to fill in. */
const REFERENCE = /^(?:\$\{[\w:.-]+\}|\$[A-Z_][A-Z_]+\d?|%[A-Za-z_]\w+%)$/;
/** Such as `auth-proxy:latest`, which reads like a header. */
const IMAGE = /^[a-z][a-z\d-]*:(?:latest|stable|main|v?\d+(?:\.\d+)*)$/;

/** What an import must move whole, where a part would do for recognising it in a log. */
const WHOLE = [
  /:\/\/[^\s/:@]*:(?!\d+[/?#])(?<value>[^\s@"']{1,512})@/dg,
  /^[\w.-]+:(?<value>[^\s/]\S*)@(?:tcp|unix)\(/dg,
  /(?:^|;) ?(?<key>\w[\w ]{0,40})= ?(?<value>[^;"'=]+)(?=;|(?<=;.*)$)/dg,
  /(?<![\w.-])(?<key>[\w.-]+)(?:'\s*:\s*| +)(?<quote>["'])(?<value>(?:(?!\k<quote>).)+)\k<quote>/dg,
  /\\"(?<key>[\w.-]+)\\"\s*:\s*\\"(?<value>[^"\\]+)/dg,
  // A placeholder's spaces do not end it.
  /(?<![\w.-])(?<key>[\w.-]+)(?:=|: *)(?:Bearer )?(?<value><[\w .-]+>)/dg,
];

/** Sorts ranges, and joins those that touch. */
export function joined(ranges: Range[]): Range[] {
  const result: Range[] = [];
  for (const range of ranges.toSorted((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (last && range.start <= last.end) last.end = Math.max(last.end, range.end);
    else result.push({ ...range });
  }
  return result;
}

/** The parts of another app's value that are secrets, given the variable, header or flag that the value is for. */
export function secretSpans(key: string, text: string): Range[] {
  if (/webhook/i.test(key) && /^https:\/\/[^/]+\/./.test(text)) return [{ start: 0, end: text.length }];
  if (key === '' && IMAGE.test(text)) return [];
  // In agent.yaml a `${` marks a value that is not there. Here it is a password's own text.
  const marked = replaceSecrets(key, text.replaceAll('${', '$('), (secret) => '\0'.repeat(secret.length));
  const spans = [...marked.matchAll(/\0+/g)].map(({ 0: run, index }) => ({ start: index, end: index + run.length }));
  for (const { groups, indices } of WHOLE.flatMap((pattern) => [...text.matchAll(pattern)])) {
    const [start = 0, end = 0] = indices?.groups?.value ?? [];
    if (groups?.key === undefined || namesSecret(groups.key)) spans.push({ start, end });
  }
  return joined(spans).filter(({ start, end }) => !REFERENCE.test(text.slice(start, end)));
}
