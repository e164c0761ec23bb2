/** A replacement, by offsets into the text that the editor shows. */
export interface TextEdit {
  from: number;
  to: number;
  insert: string;
}

/** A file's text as the editor holds it: without a byte order mark, and with \n for every line end. */
export const shownText = (saved: string): string => saved.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');

/** Applies edits, which are in order, to the file's own text. Every byte outside them stays as it was. */
export function applyEdits(saved: string, edits: TextEdit[]): string {
  const lineEnd = saved.match(/\r\n/) ? '\r\n' : '\n';
  let at = saved.startsWith('\uFEFF') ? 1 : 0;
  let shownAt = 0;
  function seek(offset: number): number {
    for (; shownAt < offset; shownAt++) at += saved.startsWith('\r\n', at) ? 2 : 1;
    return at;
  }

  let result = '';
  let kept = 0;
  for (const { from, to, insert } of edits) {
    result += saved.slice(kept, seek(from)) + insert.replaceAll('\n', lineEnd);
    kept = seek(to);
  }
  return result + saved.slice(kept);
}
