import { isObject, type Json, type JsonObject } from '../../protocol/json.ts';
import { mapItems, mapValues } from './shapes.ts';

export const COMBINATORS = ['allOf', 'anyOf', 'oneOf'] as const;

/** Keywords that hold one schema. */
export const SINGLE = [
  'additionalItems',
  'additionalProperties',
  'contains',
  'contentSchema',
  'else',
  'if',
  'not',
  'propertyNames',
  'then',
  'unevaluatedItems',
  'unevaluatedProperties',
];
/** Keywords that hold schemas by name. */
export const NAMED = ['$defs', 'definitions', 'dependentSchemas', 'patternProperties', 'properties'];

const DIRECT = new Set([...SINGLE, ...COMBINATORS, 'items', 'prefixItems']);
const BY_NAME = new Set([...NAMED, 'dependencies']);

/** Keywords that describe and never reject. */
export const ANNOTATIONS = new Set([
  '$comment',
  '$schema',
  'default',
  'deprecated',
  'description',
  'examples',
  'readOnly',
  'title',
  'writeOnly',
]);

export type Rewrite = (schema: JsonObject) => JsonObject;

/** Replaces the schemas directly inside a schema, never data such as a default. The same object when nothing changed. */
export function mapSubschemas(schema: JsonObject, replace: Rewrite): JsonObject {
  const visit = (value: Json): Json => (isObject(value) ? replace(value) : value);
  return mapValues(schema, (value, keyword) => {
    if (typeof value !== 'object') return value;
    if (DIRECT.has(keyword)) return Array.isArray(value) ? mapItems(value, visit) : visit(value);
    return BY_NAME.has(keyword) && isObject(value) ? mapValues(value, visit) : value;
  });
}

/** Applies a rewrite to a schema and then to everything inside the outcome. */
export const everywhere = (schema: JsonObject, rewrite: Rewrite): JsonObject =>
  mapSubschemas(rewrite(schema), (child) => everywhere(child, rewrite));

export function someSchema(schema: JsonObject, test: (schema: JsonObject) => boolean): boolean {
  let found = false;
  everywhere(schema, (node) => {
    found ||= test(node);
    return node;
  });
  return found;
}

export const allowsType = ({ type }: JsonObject, name: string): boolean =>
  type === undefined || type === name || (Array.isArray(type) && type.includes(name));
