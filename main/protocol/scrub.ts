import type { Redactor } from '../secrets/redactor.ts';
import { isObject, type Json, type JsonObject } from './json.ts';

export function scrubJson(value: Json, redactor: Redactor): Json {
  if (typeof value === 'string') return redactor.scrub(value);
  if (Array.isArray(value)) return value.map((item) => scrubJson(item, redactor));
  return isObject(value) ? scrubObject(value, redactor) : value;
}

/** A copy with every known secret taken out of its strings and keys. */
export function scrubObject(value: JsonObject, redactor: Redactor): JsonObject {
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [redactor.scrub(key), item && scrubJson(item, redactor)]),
  );
}
