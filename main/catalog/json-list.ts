import { type JsonObject, stringifyJson } from '../protocol/json.ts';

/** A JSON array's members without the brackets, so that lists can be joined without serialising them again. */
export const membersOf = (definitions: readonly JsonObject[]): Buffer =>
  Buffer.from(stringifyJson(definitions)).subarray(1, -1);

export function joinMembers(parts: readonly Buffer[]): Buffer {
  const comma = Buffer.from(',');
  const members = parts.filter((part) => part.length > 0).flatMap((part) => [comma, part]);
  return Buffer.concat([Buffer.from('['), ...members.slice(1), Buffer.from(']')]);
}
