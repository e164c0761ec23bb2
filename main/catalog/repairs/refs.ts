import { isObject, type Json, type JsonObject } from '../../protocol/json.ts';
import { mapSubschemas } from './subschemas.ts';

/** Stands in for the address of a schema that has no `$id`. Nothing is ever fetched. */
const UNNAMED = 'schema://tool/';

function addressOf(reference: Json | undefined, base: string): { document: string; fragment: string } | undefined {
  if (typeof reference !== 'string') return undefined;
  try {
    const [path = '', fragment = ''] = reference.split('#');
    return { document: path ? new URL(path, base).href : base, fragment: decodeURIComponent(fragment) };
  } catch {
    return undefined;
  }
}

function follow(document: Json | undefined, pointer: string): Json | undefined {
  let node = document;
  for (const step of pointer.split('/').slice(1)) {
    const key = step.replaceAll('~1', '/').replaceAll('~0', '~');
    if (Array.isArray(node)) node = node[Number(key)];
    else node = isObject(node) && Object.hasOwn(node, key) ? node[key] : undefined;
  }
  return node;
}

/** Each schema that has a `$ref`, with what that leads to: undefined when it leads nowhere, or only in a circle. */
export type Targets = Map<JsonObject, JsonObject | boolean | undefined>;

export function targetsOf(root: JsonObject): Targets {
  const named = new Map<string, JsonObject>([[`${UNNAMED}#`, root]]);
  const bases = new Map<JsonObject, string>();
  const visit = (node: JsonObject, outerBase: string): JsonObject => {
    const id = addressOf(node.$id, outerBase);
    const base = id?.document ?? outerBase;
    if (id) named.set(`${base}#${id.fragment}`, node);
    for (const anchor of [node.$anchor, node.$dynamicAnchor]) {
      if (typeof anchor === 'string') named.set(`${base}#${anchor}`, node);
    }
    bases.set(node, base);
    return mapSubschemas(node, (child) => visit(child, base));
  };
  visit(root, UNNAMED);

  const targets: Targets = new Map();
  // The loop also reaches the schemas that it adds.
  for (const [node, base] of bases) {
    if (node.$ref === undefined) continue;
    const address = addressOf(node.$ref, base);
    const target = address?.fragment.startsWith('/')
      ? follow(named.get(`${address.document}#`), address.fragment)
      : address && named.get(`${address.document}#${address.fragment}`);
    targets.set(node, isObject(target) || typeof target === 'boolean' ? target : undefined);
    // A pointer may lead under a key that is no keyword, such as OpenAPI's `components`.
    if (address && isObject(target) && !bases.has(target)) visit(target, address.document);
  }
  cutCircles(targets);
  return targets;
}

function cutCircles(targets: Targets): void {
  const reachedFrom = new Map<JsonObject, JsonObject>();
  for (const start of targets.keys()) {
    let node: Json | undefined = start;
    while (isObject(node) && targets.has(node) && !reachedFrom.has(node)) {
      reachedFrom.set(node, start);
      node = targets.get(node);
    }
    if (isObject(node) && reachedFrom.get(node) === start) targets.set(node, undefined);
  }
}
