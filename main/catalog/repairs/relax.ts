import { arrayOf, type JsonObject } from '../../protocol/json.ts';
import { without } from './shapes.ts';
import { everywhere } from './subschemas.ts';

const NEGATING = ['not', 'if', 'then', 'else', 'maxContains', 'unevaluatedItems', 'unevaluatedProperties', 'oneOf'];

/**
 * For a schema in which some part was made to accept more. Under `oneOf`, `not` or `if` that would make the whole
 * accept less, so `oneOf` becomes `anyOf` and the others go.
 */
export const relax = (schema: JsonObject): JsonObject =>
  everywhere(schema, (node) => {
    const rest = without(node, ...NEGATING);
    if (node.oneOf === undefined) return rest;
    if (node.anyOf === undefined) return { ...rest, anyOf: node.oneOf };
    return { ...rest, allOf: [...arrayOf(node.allOf), { anyOf: node.oneOf }] };
  });
