import { boardLimits } from '../contract/board-task.ts';
import { isObject, type Json, type JsonObject, numberOf } from '../protocol/json.ts';
import { quoted, Refusal } from './refusal.ts';

/**
 * A check, and the JSON Schema that advertises it.
 * This stands in for zod, which is too slow to load on the way to the first tool list.
 */
export interface Field<Value> {
  schema: JsonObject;
  read(value: Json, path: string): Value;
  /** What null stands for, where it does not mean "left out". */
  cleared?: Value;
}

type Fields = Record<string, Field<unknown>>;
export type ValueOf<Entry> = Entry extends Field<infer Value> ? Value : never;
type Values<Table extends Fields> = { [Name in keyof Table]: ValueOf<Table[Name]> };

export interface Shape<Value> extends Field<Value> {
  needs: Fields;
  takes: Fields;
}

export const mustBe = (path: string, expected: string, value: Json): Refusal =>
  new Refusal('INVALID_INPUT', `${path} must be ${expected}, not ${quoted(value)}.`);

export const described = <Value>(field: Field<Value>, description: string): Field<Value> => ({
  ...field,
  schema: { ...field.schema, description },
});

export const text = (most: number, { blank = false } = {}): Field<string> => ({
  schema: { type: 'string' },
  read(value, path) {
    if (typeof value !== 'string') throw mustBe(path, 'a string', value);
    if (value.length > most) {
      throw new Refusal('LIMIT_EXCEEDED', `${path} has ${value.length} characters, and the limit is ${most}.`);
    }
    // Some agents cannot parse a reply that holds these, so one task would close the board to them.
    if (value.includes('\0') || /\p{Cs}/u.test(value)) {
      throw new Refusal('INVALID_INPUT', `${path} holds a NUL character or half of a surrogate pair. Remove it.`);
    }
    if (!blank && !value.trim()) throw new Refusal('INVALID_INPUT', `${path} must not be empty.`);
    return value;
  },
});

/** Of a project, a label or whoever acts. */
export const name: Field<string> = {
  schema: { type: 'string' },
  read(value, path) {
    const trimmed = text(boardLimits.name).read(value, path).trim();
    if (/\p{Cc}/u.test(trimmed)) throw mustBe(path, 'one line without control characters', value);
    return trimmed;
  },
};

/** Names with the same key are the same name. */
export const nameKey = (written: string): string => written.normalize().toLowerCase();

export const flag: Field<boolean> = {
  schema: { type: 'boolean' },
  read(value, path) {
    if (typeof value !== 'boolean') throw mustBe(path, 'true or false', value);
    return value;
  },
};

export const integer = (minimum: number, maximum: number): Field<number> => ({
  schema: { type: 'integer', minimum, maximum },
  read(value, path) {
    const number = numberOf(value) ?? Number.NaN;
    if (Number.isInteger(number) && number >= minimum && number <= maximum) return number;
    throw mustBe(path, `a whole number from ${minimum} to ${maximum}`, value);
  },
});

export const oneOf = <Choice extends string>(choices: readonly Choice[]): Field<Choice> => ({
  schema: { type: 'string', enum: [...choices] },
  read(value, path) {
    const choice = choices.find((candidate) => candidate === value);
    if (choice === undefined) throw mustBe(path, `one of ${choices.join(', ')}`, value);
    return choice;
  },
});

const ISO_TIME = /^(\d{4}-\d\d-\d\d)[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d)$/;

/** Read as UTC with milliseconds, the form in which the board writes every time. */
export const time: Field<string> = {
  schema: { type: 'string' },
  read(value, path) {
    const [written, day] = (typeof value === 'string' && ISO_TIME.exec(value)) || [];
    const instant = Date.parse(written ?? '');
    // Date.parse turns 30 February into a day in March.
    if (day && instant >= 0 && instant < Date.UTC(2200, 0) && new Date(day).toISOString().startsWith(day)) {
      return new Date(instant).toISOString();
    }
    throw mustBe(path, 'a time as the board gives it, such as "2026-01-31T09:30:00.000Z"', value);
  },
};

export const listOf = <Item>(item: Field<Item>, most: number): Field<Item[]> => ({
  schema: { type: 'array', items: item.schema },
  read(value, path) {
    if (!Array.isArray(value)) throw mustBe(path, 'a list', value);
    if (value.length > most) {
      throw new Refusal('LIMIT_EXCEEDED', `${path} has ${value.length} items, and the limit is ${most}.`);
    }
    return value.map((entry, index) => item.read(entry, `${path}[${index}]`));
  },
});

export const schemasOf = (fields: Fields): JsonObject =>
  Object.fromEntries(Object.entries(fields).map(([key, field]) => [key, field.schema]));

/** `id, status, by?` */
export const fieldList = ({ needs, takes }: Pick<Shape<unknown>, 'needs' | 'takes'>): string =>
  [...Object.keys(needs), ...Object.keys(takes).map((key) => `${key}?`)].join(', ');

/**
 * An object with exactly these fields. Models write null for what they leave out, so it counts as that, except in a
 * `patch`, where it could as well mean "erase".
 */
export function shape<Needs extends Fields, Takes extends Fields>(
  needs: Needs,
  takes: Takes,
  { patch = false } = {},
): Shape<Values<Needs> & Partial<Values<Takes>>> {
  const fields = new Map(Object.entries({ ...needs, ...takes }));
  const required = Object.keys(needs);
  return {
    needs,
    takes,
    schema: {
      type: 'object',
      properties: schemasOf({ ...needs, ...takes }),
      ...(required.length > 0 && { required }),
      additionalProperties: false,
    },
    read(value, path) {
      if (!isObject(value)) throw mustBe(path, 'an object', value);
      const misfit = (fault: string) =>
        new Refusal('INVALID_INPUT', `${path} ${fault}. Its fields are: ${fieldList({ needs, takes })}.`);
      const values: Record<string, unknown> = {};
      for (const [key, given] of Object.entries(value)) {
        if (given === undefined) continue;
        const field = fields.get(key);
        if (!field) throw misfit(`has no field ${quoted(key)}`);
        if (given === null && 'cleared' in field) values[key] = field.cleared;
        else if (given !== null || patch) values[key] = field.read(given, `${path}.${key}`);
      }
      const missing = required.filter((key) => values[key] === undefined);
      if (missing.length > 0) throw misfit(`needs ${missing.join(' and ')}`);
      return values as Values<Needs> & Partial<Values<Takes>>;
    },
  };
}
