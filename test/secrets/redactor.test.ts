import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Redactor } from '../../main/secrets/redactor.ts';

function knowing(...values) {
  const redactor = new Redactor();
  for (const value of values) redactor.add(value);
  return (text) => redactor.scrub(text);
}

const secrets = fc.string({ unit: 'grapheme', minLength: 10 }).map((text) => `s${text}s`);

test('a value is cut out as it is, in JSON and in a URL', () => {
  fc.assert(
    fc.property(secrets, (secret) => {
      const scrub = knowing(secret);
      expect(scrub(`<${secret}>`)).toBe('<[redacted]>');
      expect(scrub(JSON.stringify({ a: secret }))).toBe('{"a":"[redacted]"}');
      expect(scrub(JSON.stringify(JSON.stringify(secret)))).toBe('"\\"[redacted]\\""');
      expect(scrub(`?a=${encodeURIComponent(secret)}&${new URLSearchParams({ b: secret })}`)).toBe(
        '?a=[redacted]&b=[redacted]',
      );
    }),
  );
});

test('base64 keeps no more of a value than the characters that it shares with its neighbours', () => {
  fc.assert(
    fc.property(secrets, fc.nat(5), fc.constantFrom('base64', 'base64url'), (secret, lead, encoding) => {
      const scrubbed = knowing(secret)(Buffer.from(`${'u'.repeat(lead)}${secret}!`).toString(encoding));
      expect(scrubbed).toMatch(/^[\w+/-]{0,7}\[redacted\][\w+/=-]{0,5}$/);
    }),
  );
});

test('each line of a long value is cut out, but not its punctuation', () => {
  const scrub = knowing('{\r\n  "key": "MIIEvQIBADAN",\r\n}\r\n');
  expect(['  "key": "MIIEvQIBADAN",', '{ other }'].map(scrub)).toEqual(['  [redacted]', '{ other }']);
});

test('overlapping values leave nothing of each other', () => {
  expect(knowing('abcdef', 'defghi', 'bcde', 'redacted')('-abcdefghi-')).toBe('-[redacted]-');
});

test('a token is known without its scheme, and a tiny value shreds nothing', () => {
  expect(knowing('Bearer tok.en$1', 'a', '')('a bad tok.en$1')).toBe('a bad [redacted]');
});
