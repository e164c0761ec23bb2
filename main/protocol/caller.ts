import type { JsonObject } from './json.ts';
import type { Era } from './revisions.ts';

/** One window of an agent. Ids, progress, questions and roots belong to it. */
export interface Caller {
  /** The token's name: the only thing that grants anything. */
  agent: string;
  profile: string | null;
  /** Its session or bridge instance, unique across tokens. Undefined where windows cannot be told apart. */
  window: string | undefined;
  /** From `clientInfo`: a label only. */
  client: string | null;
  era: Era;
  capabilities: JsonObject;
}
