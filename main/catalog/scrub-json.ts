import { isObject, type Json, type JsonObject } from '../protocol/json.ts';
import type { Redactor } from '../secrets/redactor.ts';

/** Scrubs each key and string apart, so that the outcome is still JSON whatever a secret looks like. */
export function scrubJson(value: Json, redactor: Redactor): Json {
  if (typeof value === 'string') return redactor.scrub(value);
  if (Array.isArray(value)) return value.map((item) => scrubJson(item, redactor));
  return isObject(value) ? scrubObject(value, redactor) : value;
}

export const scrubObject = (object: JsonObject, redactor: Redactor): JsonObject =>
  Object.fromEntries(
    Object.entries(object).map(([key, value]) => [redactor.scrub(key), value && scrubJson(value, redactor)]),
  );
