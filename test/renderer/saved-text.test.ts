import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyEdits, shownText } from '../../renderer/editor/saved-text.ts';

const textOf = (...pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((all) => all.join(''));
const saved = textOf('tools:', ' # é', '😀', '\n', '\r\n');
const mark = fc.constantFrom('', '\uFEFF');

test('an edit changes no byte around it, whatever the line ends and the byte order mark', () => {
  fc.assert(
    fc.property(mark, saved, saved, saved, textOf('x', '\n'), (bom, before, replaced, after, insert) => {
      const file = bom + before + replaced + after;
      const from = shownText(before).length;
      const result = applyEdits(file, [{ from, to: from + shownText(replaced).length, insert }]);
      const written = file.includes('\r\n') ? insert.replaceAll('\n', '\r\n') : insert;
      expect(result).toBe(bom + before + written + after);
    }),
  );
});

test('several edits are all placed by the text as it was shown', () => {
  const edits = [
    { from: 0, to: 0, insert: '# new\n' },
    { from: 8, to: 9, insert: '30' },
  ];
  expect(applyEdits('\uFEFFa: 1\r\nb: 2\nc: 3\r\n', edits)).toBe('\uFEFF# new\r\na: 1\r\nb: 30\nc: 3\r\n');
});
