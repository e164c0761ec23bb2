import fc from 'fast-check';
import { expect, test } from 'vitest';
import { limits } from '../../main/contract/limits.ts';
import { parseJson, stringifyJson } from '../../main/protocol/json.ts';
import { readLines } from '../../main/protocol/lines.ts';

const numberText = fc.stringMatching(/^-?(0|[1-9]\d{0,25})(\.\d{1,25})?([eE][+-]?\d{1,3})?$/);
const stringText = fc
  .oneof(fc.string({ unit: 'binary' }), numberText, fc.constantFrom('\\', '\\"', '"1.0'))
  .map((text) => JSON.stringify(text));
const { value: jsonText } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    numberText,
    stringText,
    fc.constantFrom('true', 'null'),
    fc.array(tie('value'), { maxLength: 4 }).map((items) => `[${items.join(',')}]`),
    fc
      .array(tie('value'), { maxLength: 4 })
      .map((items) => `{${items.map((item, index) => `"k${index}":${item}`).join(',')}}`),
  ),
}));

test('any JSON comes out as it went in, every number included', () => {
  fc.assert(
    fc.property(jsonText, (text) => stringifyJson(parseJson(text)) === text),
    { numRuns: 1000 },
  );
});

test('what is not JSON is refused, even beside a number that needs care', () => {
  for (const text of ['{1.0:2}', '[1.0 2]', '[01.0]', '[1.0', '"1.0', '[1.]'])
    expect(() => parseJson(text)).toThrow(SyntaxError);
});

test('nesting is allowed up to the limit, and brackets in text do not count', () => {
  const nested = (depth) => `${'['.repeat(depth)}"${'['.repeat(500)}"${']'.repeat(depth)}`;
  expect(stringifyJson(parseJson(nested(200)))).toBe(nested(200));
  expect(() => parseJson(nested(201))).toThrow('200');
});

test('past the limit of kept spellings, every number still keeps its value', () => {
  const many = '1.0,'.repeat(limits.respelledNumbers);
  const rest = '9007199254740993,-9007199254740993,0.10000000000000000001,1e999';
  expect(stringifyJson(parseJson(`[${many}2.0,${rest}]`))).toBe(`[${many}2,${rest}]`);
  expect(() => parseJson(`[${'1e999,'.repeat(limits.exactNumbers)}1e999]`)).toThrow('limit');
});

test('lines are the same however the bytes are cut, and a long one is skipped alone', () => {
  const lines = fc.array(fc.string({ unit: 'grapheme', minLength: 1 }).filter((line) => !line.includes('\n')));
  fc.assert(
    fc.property(lines, fc.integer({ min: 1, max: 9 }), (given, step) => {
      const seen = [];
      const reader = readLines({ limit: 12, line: (line) => seen.push(line), overflow: () => seen.push(null) });
      const bytes = Buffer.from(given.join('\n'));
      for (let at = 0; at < bytes.length; at += step) reader.feed(bytes.subarray(at, at + step));
      reader.end();
      expect(seen).toEqual(given.map((line) => (Buffer.byteLength(line) > 12 ? null : line)));
    }),
  );
});
