declare global {
  interface JSON {
    rawJSON(text: string): object;
    isRawJSON(value: unknown): boolean;
  }
}

/** Parses JSON, keeping each number as its own text, which `JSON.stringify` then writes back digit for digit. */
export const parseExact = (json: string): unknown =>
  JSON.parse(json, (_key, value: unknown, context?: { source: string }) =>
    typeof value === 'number' && context ? JSON.rawJSON(context.source) : value,
  );

export const indented = (value: unknown): string => JSON.stringify(value, null, 2);

/** Indents JSON text. Anything else, such as a payload that was cut short, comes back as it is. */
export function prettyJson(text: string): string {
  try {
    return indented(parseExact(text));
  } catch {
    return text;
  }
}

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && !JSON.isRawJSON(value);
