import { isObject, type Json, type JsonObject, stringOf } from '../../protocol/json.ts';
import { detachRefs } from './inline-refs.ts';
import { mendForCompiling, mendKeywords } from './keywords.ts';
import { targetsOf } from './refs.ts';
import { relax } from './relax.ts';
import type { Rule } from './rules.ts';
import { mapItems, mapValues, without } from './shapes.ts';
import { ANNOTATIONS, allowsType, everywhere, mapSubschemas, type Rewrite } from './subschemas.ts';

function dropBrokenRefs(schema: JsonObject): JsonObject {
  const targets = targetsOf(schema);
  // Not only under keywords: a pointer can lead to a schema anywhere.
  const visit = (value: Json): Json =>
    Array.isArray(value) ? mapItems(value, visit) : isObject(value) ? drop(value) : value;
  const drop: Rewrite = (node) =>
    mapValues(targets.has(node) && targets.get(node) === undefined ? without(node, '$ref') : node, visit);
  return drop(schema);
}

/** The mends for every path. A sound schema comes back as the same object. */
function mend(sent: JsonObject, mendNode: Rewrite, applied: Set<Rule>): JsonObject {
  let refers = false;
  let acceptsMore = false;
  let schema = everywhere(sent, (node) => {
    const mended = mendNode(node);
    refers ||= mended.$ref !== undefined;
    if (mended === node) return node;
    applied.add('invalid-keyword');
    acceptsMore ||= Object.keys(node).some((key) => !ANNOTATIONS.has(key) && mended[key] !== node[key]);
    return mended;
  });
  const linked = refers ? dropBrokenRefs(schema) : schema;
  if (linked !== schema) applied.add('broken-ref');
  if (linked !== schema || acceptsMore) {
    schema = refers ? dropBrokenRefs(relax(detachIfNegated(linked))) : relax(linked);
  }
  const { properties } = schema;
  if (!isObject(properties)) return schema;
  const spelledOut = mapValues(properties, (property) => (isObject(property) ? property : property ? {} : { not: {} }));
  if (spelledOut === properties) return schema;
  applied.add('boolean-property');
  return { ...schema, properties: spelledOut };
}

/** Relaxing moves schemas that a pointer may lead to. */
const detachIfNegated = (schema: JsonObject): JsonObject =>
  relax(schema) === schema ? schema : (detachRefs(schema) ?? schema);

function withObjectType(schema: JsonObject, applied: Set<Rule>): JsonObject {
  if (schema.type === 'object') return schema;
  applied.add('root-type');
  // Where the schema refers to itself, other types must stay allowed.
  const isRecursive = [...targetsOf(schema).values()].includes(schema);
  return { type: 'object', ...without((isRecursive && detachRefs(schema)) || schema, 'type') };
}

/** Undefined when the schema rules out an object, the only thing that arguments can be. */
export function mendInputSchema(sent: Json | undefined, applied: Set<Rule>): JsonObject | undefined {
  if (!isObject(sent)) {
    applied.add('missing-schema');
    return { type: 'object', properties: {} };
  }
  const schema = mend(sent, mendKeywords, applied);
  return allowsType(schema, 'object') ? withObjectType(schema, applied) : undefined;
}

/** The schema for `{result: VALUE}`. */
function wrap(schema: JsonObject): JsonObject {
  const move: Rewrite = (node) => {
    // Pointers under an `$id` start from that schema, wherever it stands.
    if (/^[^#]/.test(stringOf(node.$id) ?? '')) return node;
    const pointer = /^#(\/.*)?$/s.exec(stringOf(node.$ref) ?? '');
    return mapSubschemas(pointer ? { ...node, $ref: `#/properties/result${pointer[1] ?? ''}` } : node, move);
  };
  const properties = { result: move(without(schema, '$schema')) };
  return {
    ...(schema.$schema !== undefined && { $schema: schema.$schema }),
    type: 'object',
    properties,
    required: ['result'],
  };
}

export function mendOutputSchema(sent: JsonObject, objectsOnly: boolean, applied: Set<Rule>): JsonObject {
  const schema = mend(sent, mendForCompiling, applied);
  if (!objectsOnly || schema.type === 'object') return schema;
  if (schema.type === undefined && schema.properties !== undefined) return withObjectType(schema, applied);
  applied.add('wrapped-output');
  return wrap(schema);
}
