import { ExactNumber, isObject, type Json, type JsonObject, objectOf } from './json.ts';

/** A tool argument that must also travel as an `Mcp-Param-*` header. */
export interface ParamHeader {
  header: string;
  path: string[];
}

const ANNOTATION = 'x-mcp-header';
const HTTP_TOKEN = /^[!#$%&'*+.^_`|~0-9A-Za-z-]+$/;
const HEADER_TYPES: readonly unknown[] = ['string', 'integer', 'boolean'];
const DATA_KEYWORDS = new Set(['const', 'default', 'enum', 'examples']);
const ENCODED = /^=\?base64\?(.*)\?=$/s;

/** The headers that an input schema asks for, or the reason that its annotations are invalid. */
export function paramHeadersOf(inputSchema: Json | undefined): ParamHeader[] | string {
  const found: ParamHeader[] = [];
  // `path` is undefined once the walk has left the chain of `properties`.
  const visit = (node: Json | undefined, path: string[] | undefined): string | undefined => {
    if (Array.isArray(node)) return node.map((item) => visit(item, undefined)).find(Boolean);
    if (!isObject(node)) return undefined;
    const name = node[ANNOTATION];
    if (name !== undefined) {
      if (!path?.length) return `${ANNOTATION} is not on a plain property`;
      if (typeof name !== 'string' || !HTTP_TOKEN.test(name)) return `${ANNOTATION} is not a legal header name`;
      if (!HEADER_TYPES.includes(node.type)) return `${ANNOTATION} is not on a string, integer or boolean`;
      const header = `mcp-param-${name.toLowerCase()}`;
      if (found.some((other) => other.header === header)) return `${ANNOTATION} "${name}" is used twice`;
      found.push({ header, path });
    }
    for (const [keyword, child] of Object.entries(node)) {
      if (typeof child !== 'object' || DATA_KEYWORDS.has(keyword)) continue;
      const flaw =
        keyword === 'properties'
          ? Object.entries(objectOf(child))
              .map(([key, property]) => visit(property, path && [...path, key]))
              .find(Boolean)
          : visit(child, undefined);
      if (flaw) return flaw;
    }
    return undefined;
  };
  return visit(inputSchema, []) ?? found;
}

/** The argument's text for its header, or undefined when it is absent or null. */
export function paramValue({ path }: ParamHeader, args: JsonObject): string | undefined {
  const value = path.reduce<Json | undefined>((parent, key) => objectOf(parent)[key], args);
  if (value instanceof ExactNumber) return value.text.replace(/\.0+$/, '');
  return value === undefined || typeof value === 'object' ? undefined : String(value);
}

export function encodeHeaderValue(value: string): string {
  const isSafe = /^[\x20-\x7e]*$/.test(value) && value === value.trim() && !ENCODED.test(value);
  return isSafe ? value : `=?base64?${Buffer.from(value).toString('base64')}?=`;
}

/** Undefined when the base64 is malformed. */
export function decodeHeaderValue(header: string): string | undefined {
  const encoded = ENCODED.exec(header)?.[1];
  if (encoded === undefined) return header;
  const bytes = Buffer.from(encoded, 'base64');
  return bytes.toString('base64') === encoded ? bytes.toString() : undefined;
}
