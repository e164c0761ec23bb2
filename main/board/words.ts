import type { Sql } from './sql.ts';

/** Scripts written without spaces, and emoji. Each such character is a word, and a run of them is found as a phrase. */
const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{Extended_Pictographic}]/gu;
const WORD = /[\p{L}\p{N}\p{M}\p{Extended_Pictographic}]+/gu;
const ACCENT = /[\u0300-\u036f]|\p{Variation_Selector}/gu;
const MOST_ENDINGS = 40;

/** Going through capitals makes ß and ss alike. Greek has a sigma for a word's end, which a word's start must match too. */
const withoutCase = (text: string): string => text.toUpperCase().toLowerCase().replaceAll('ς', 'σ');
const withoutAccents = (text: string): string => text.normalize('NFKD').replace(ACCENT, '').normalize();

/** The words of a text as the index holds them: without case, accents or anything that FTS5 reads as syntax. */
export const wordsOf = (text: string): string[] =>
  withoutCase(withoutAccents(text)).replace(UNSPACED, ' $& ').match(WORD) ?? [];

export function learnWords(sql: Sql, words: string[]): void {
  sql.run('INSERT OR IGNORE INTO vocabulary SELECT value FROM json_each(?)', JSON.stringify([...new Set(words)]));
}

/**
 * A phrase whose last word may go on. FTS5 answers `word*` by reading every task that has such a word, but can stop
 * at a full page when the words are named. Only for two letters does it keep an index.
 */
function openEnded(sql: Sql, phrase: string, last: string): string {
  if (last.length === 2) return `"${phrase}"*`;
  const endings = sql.column<string>(
    'SELECT substr(word, length(?1) + 1) FROM vocabulary WHERE word > ?1 AND word < ?1 || char(0x10ffff) LIMIT ?2',
    last,
    MOST_ENDINGS,
  );
  if (endings.length === MOST_ENDINGS) return `"${phrase}"*`;
  return `(${['', ...endings].map((ending) => `"${phrase}${ending}"`).join(' OR ')})`;
}

/** A part may stop in mid-word, unless it is one character or a task id. */
function conditionOf(sql: Sql, part: string): string | undefined {
  const words = wordsOf(part);
  const last = words.at(-1);
  if (!last) return undefined;
  const phrase = words.join(' ');
  if (last.length === 1 || /^t-\d+$/i.test(part)) return `"${phrase}"`;
  const asWords = openEnded(sql, phrase, last);
  // t42 may mean T-42, which the index holds as two words.
  return /^t\d+$/.test(phrase) ? `(${asWords} OR "t ${phrase.slice(1)}")` : asWords;
}

/** An FTS5 condition for each part of a query that holds a word. */
export const conditionsOf = (sql: Sql, query: string): string[] =>
  [...new Set(query.split(/[\s，、。；]+/))].flatMap((part) => conditionOf(sql, part) ?? []);
