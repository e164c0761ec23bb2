import { stemmer } from 'stemmer';

const STOP_WORDS = new Set(
  `a about after again also am an and any are as at be because been before being both but by can could did do does doing
  each for from had has have having he her here him his how i if in into is it its just let like may me might more most
  must my need no nor not of on once only or other our out own please s shall she should so some such t than that the
  their them then there these they this those through to too until us very want was we were what when where whether which
  while who whom why will with would you your`.split(/\s+/),
);

/** Scripts that are written without spaces. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}`;
const RUNS = new RegExp(String.raw`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\p{L}\p{N}\p{M}])+`, 'gu');
const CAMEL_HUMP = /(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;

/** Each two neighbouring characters, since most Chinese words have two. */
function pairsOf(run: string): string[] {
  const characters = [...run];
  return characters.length === 1 ? characters : characters.slice(1).map((second, at) => characters[at] + second);
}

/** The searchable terms of a text, in order: stems of its words, with `camelCase` both split and whole. */
export function termsOf(text: string): string[] {
  const terms: string[] = [];
  for (const [run, unspaced] of text.normalize('NFKC').matchAll(RUNS)) {
    if (unspaced) {
      for (const pair of pairsOf(unspaced)) terms.push(pair);
      continue;
    }
    const humps = run.split(CAMEL_HUMP);
    for (const word of humps.length > 1 ? [...humps, run] : humps) {
      const lower = word.toLowerCase();
      if (!STOP_WORDS.has(lower)) terms.push(stemmer(lower));
    }
  }
  return terms;
}
