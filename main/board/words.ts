/** Scripts written without spaces, and emoji. Each such character is a word, and a run of them is found as a phrase. */
const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{Extended_Pictographic}]/gu;
const WORD = /[\p{L}\p{N}\p{M}\p{Extended_Pictographic}]+/gu;
const ACCENT = /[\u0300-\u036f]|\p{Variation_Selector}/gu;

/** The words of a text as the index holds them: without case, accents or anything that FTS5 reads as syntax. */
export const wordsOf = (text: string): string[] =>
  text.normalize('NFKD').toLowerCase().replace(ACCENT, '').normalize().replace(UNSPACED, ' $& ').match(WORD) ?? [];

/** One FTS5 phrase for each part of a query. A part may stop in mid-word, unless it is a task id or one character. */
export const phrasesOf = (query: string): string[] =>
  query.split(/[\s，、。；]+/).flatMap((part) => {
    const words = wordsOf(part);
    const last = words.at(-1);
    if (!last) return [];
    return `"${words.join(' ')}"${last.length > 1 && !/^t-\d+$/i.test(part) ? '*' : ''}`;
  });
