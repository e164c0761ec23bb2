import { isObject, type Json } from '../protocol/json.ts';

const INVISIBLE = String.raw`(?![\t\n\r])[\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}\u2028\u2029]`;
/** A selector or joiner that only shapes an emoji hides nothing. */
const EMOJI_GLUE = String.raw`(?<=\p{Extended_Pictographic})[\uFE0E\uFE0F]|(?<=[#*0-9])\uFE0F(?=\u20E3)|(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}]\uFE0F?)\u200D(?=\p{Extended_Pictographic})`;

/** Replaces each character that a model reads and a person does not see. */
function replaceInvisible(text: string, replace: (character: string) => string): string {
  if (!/[^\t\n\r -~]/.test(text)) return text;
  const pattern = new RegExp(`(?!${EMOJI_GLUE})${INVISIBLE}`, 'gu');
  return text.replace(pattern, replace);
}

/** The invisible characters of every key and string, in order. */
export function invisibleIn(value: Json | undefined): string[] {
  if (Array.isArray(value)) return value.flatMap(invisibleIn);
  if (isObject(value))
    return Object.keys(value)
      .sort()
      .flatMap((key) => invisibleIn([key, value[key] ?? null]));
  const found: string[] = [];
  if (typeof value === 'string') replaceInvisible(value, (character) => String(found.push(character)));
  return found;
}

export const spellOutInvisible = (text: string): string =>
  replaceInvisible(text, (character) => `<U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}>`);

/** JSON text with the same meaning and nothing invisible. */
export const escapeInvisible = (json: string): string =>
  replaceInvisible(json, (character) =>
    character.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  );
