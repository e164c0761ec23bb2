import { isObject, type Json, type JsonObject } from '../../protocol/json.ts';

/** Gives the value itself when it is sound, a mended one, or undefined to leave it out. */
export type Mender = (value: Json) => Json | undefined;

export const keepIf =
  (isSound: (value: Json) => boolean): Mender =>
  (value) =>
    isSound(value) ? value : undefined;

export const text = keepIf((value) => typeof value === 'string');
export const flag = keepIf((value) => typeof value === 'boolean');
export const oneOf = (...allowed: Json[]): Mender => keepIf((value) => allowed.includes(value));

/** The object with each value replaced, or removed for undefined. The same object when nothing changed. */
export function mapValues(object: JsonObject, replace: (value: Json, key: string) => Json | undefined): JsonObject {
  let copy: JsonObject | undefined;
  for (const key of Object.keys(object)) {
    const value = object[key];
    const replaced = value === undefined ? value : replace(value, key);
    if (replaced === value) continue;
    // The spread makes even `__proto__` an own key, which assignment then treats like any other.
    copy ??= { ...object };
    if (replaced === undefined) delete copy[key];
    else copy[key] = replaced;
  }
  return copy ?? object;
}

/** As `mapValues`, for an array. */
export function mapItems(items: Json[], replace: Mender): Json[] {
  const replaced = items.map((item) => replace(item));
  return replaced.every((item, index) => item === items[index]) ? items : replaced.filter((item) => item !== undefined);
}

export const without = (object: JsonObject, ...keys: string[]): JsonObject =>
  mapValues(object, (value, key) => (keys.includes(key) ? undefined : value));

export const listOf =
  (item: Mender): Mender =>
  (value) =>
    Array.isArray(value) ? mapItems(value, item) : undefined;

/** Mends the named fields, and leaves unknown ones alone. */
export const mendKnown = (object: JsonObject, fields: Record<string, Mender>): JsonObject =>
  mapValues(object, (value, key) => (Object.hasOwn(fields, key) ? fields[key]?.(value) : value));

/** An object with these fields. It is left out unless its `required` field is a string. */
export const record =
  (fields: Record<string, Mender>, required?: string): Mender =>
  (value) =>
    isObject(value) && (!required || typeof value[required] === 'string') ? mendKnown(value, fields) : undefined;
