import type { Json, JsonObject } from './json.ts';

export const LIST_KINDS = ['tools', 'prompts', 'resources', 'resourceTemplates'] as const;
export type ListKind = (typeof LIST_KINDS)[number];

/** What one server offers, exactly as it sent it: any entry may be malformed. */
export interface Listing extends Record<ListKind, Json[]> {
  capabilities: JsonObject;
  serverInfo?: JsonObject;
  instructions?: string;
  /** It is a modern HTTP server, which checks `Mcp-Param-*` headers against a call's arguments. */
  checksHeaders?: boolean;
}

export const LIST_METHODS = {
  tools: 'tools/list',
  prompts: 'prompts/list',
  resources: 'resources/list',
  resourceTemplates: 'resources/templates/list',
} as const satisfies Record<ListKind, string>;

/** The capability that offers each list, which also names its change notification. */
export const LIST_CAPABILITIES = {
  tools: 'tools',
  prompts: 'prompts',
  resources: 'resources',
  resourceTemplates: 'resources',
} as const satisfies Record<ListKind, string>;
