import { messageOf } from '../../../main/contract/problem.ts';
import { indented, isRecord, parseExact } from '../../text/exact-json.ts';

/** One argument. Its value is always text: a string as it is, anything else as JSON. */
export interface SchemaField {
  name: string;
  kind: 'string' | 'integer' | 'number' | 'choice' | 'json';
  required: boolean;
  description: string | undefined;
  /** The JSON of each allowed value. */
  choices: string[];
  /** The default, or the expected type. */
  hint: string;
}

export type FormValues = ReadonlyMap<string, string>;

export function fieldsOf(schema: unknown): SchemaField[] {
  if (!isRecord(schema) || !isRecord(schema.properties)) return [];
  const required = Array.isArray(schema.required) ? schema.required : [];
  return Object.entries(schema.properties).map(([name, property]) => {
    const { type, description, enum: allowed, default: fallback } = isRecord(property) ? property : {};
    const choices = Array.isArray(allowed) ? allowed : type === 'boolean' ? [true, false] : [];
    const plain = type === 'string' || type === 'integer' || type === 'number' ? type : 'json';
    const expected = plain === 'json' ? `JSON ${typeof type === 'string' ? type : 'value'}` : '';
    return {
      name,
      kind: choices.length > 0 ? 'choice' : plain,
      required: required.includes(name),
      description: typeof description === 'string' ? description : undefined,
      choices: choices.map((choice) => JSON.stringify(choice)),
      hint: fallback === undefined ? expected : `Default: ${JSON.stringify(fallback)}`,
    };
  });
}

export function jsonError(text: string): string | undefined {
  try {
    JSON.parse(text);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** What is wrong with a value that was typed. An empty one is left out, and so never wrong. */
export function fieldError({ kind }: SchemaField, text: string): string | undefined {
  if (kind === 'string' || text.trim() === '') return undefined;
  if (kind === 'integer') return /^-?(0|[1-9]\d*)$/.test(text.trim()) ? undefined : 'Enter a whole number.';
  if (kind === 'number') return jsonError(text) || !/^\s*-?\d/.test(text) ? 'Enter a number, such as 2.5.' : undefined;
  return jsonError(text);
}

/** The arguments as JSON text. Every value must have passed `fieldError`. */
export function argumentsOf(fields: SchemaField[], values: FormValues): string {
  const entries = fields.flatMap(({ name, kind, required }) => {
    const text = values.get(name) ?? '';
    if (kind === 'string') return text || required ? [[name, text]] : [];
    return text.trim() ? [[name, parseExact(text)]] : [];
  });
  return indented(Object.fromEntries(entries));
}

/** The form's values for raw arguments, or undefined when the form cannot hold all of them. */
export function valuesOf(fields: SchemaField[], json: string): FormValues | undefined {
  const given = jsonError(json) ? undefined : parseExact(json);
  if (!isRecord(given)) return undefined;
  const values = new Map<string, string>();
  for (const [name, value] of Object.entries(given)) {
    const field = fields.find((candidate) => candidate.name === name);
    if (!field || (field.kind === 'string' && typeof value !== 'string')) return undefined;
    const text = field.kind === 'string' ? String(value) : JSON.stringify(value);
    if (field.kind === 'choice' && !field.choices.includes(text)) return undefined;
    values.set(name, text);
  }
  return values;
}
