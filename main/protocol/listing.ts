import type { Json, JsonObject } from './json.ts';

export const LIST_KINDS = ['tools', 'prompts', 'resources', 'resourceTemplates'] as const;
export type ListKind = (typeof LIST_KINDS)[number];

/** What one server offers, exactly as it sent it: any entry may be malformed. */
export interface Listing extends Record<ListKind, Json[]> {
  capabilities: JsonObject;
  serverInfo?: JsonObject;
  instructions?: string;
}
