import type { HeldHealth, ServerEntry } from '../contract/servers.ts';
import type { Era } from '../protocol/revisions.ts';

interface CommonSpec {
  startTimeoutMs: number;
  /** How long a call may go without progress. */
  requestTimeoutMs: number;
  /** Empty keeps every tool. */
  allowedTools: string[];
  loadTools: boolean;
  loadPrompts: boolean;
  protocol: Era | 'auto';
  perCaller: boolean;
  /** Set for a server that starts on first use: how long it may stay unused. */
  idleTimeoutMs?: number;
}

export interface StdioSpec extends CommonSpec {
  transport: 'stdio';
  command: string;
  args: string[];
  /** What the entry adds to the environment that every child gets. */
  env: Record<string, string>;
  cwd: string;
  encoding: BufferEncoding;
}

interface OAuthOptions {
  clientId?: string;
  clientSecret?: string;
  clientMetadataUrl?: string;
  scope?: string;
  callbackPort?: number;
  sendResource: boolean;
}

export interface RemoteSpec extends CommonSpec {
  /** `auto` tries Streamable HTTP, then SSE. */
  transport: 'http' | 'sse' | 'auto';
  url: string;
  headers: Record<string, string>;
  allowHttp: boolean;
  /** How long a stream may stay silent before it is opened again. Unset, there is no limit. */
  streamTimeoutMs?: number;
  terminateOnClose: boolean;
  /** The PEM text of `ca_file`. */
  ca?: string;
  oauth: OAuthOptions;
}

/** An entry with every value resolved. It holds secrets, so it is never stored, logged or shown. */
export type ServerSpec = StdioSpec | RemoteSpec;

/** What the configuration wants of one server. */
export type ServerPlan = ServerEntry &
  ({ spec: ServerSpec; held?: undefined } | { spec?: undefined; held: HeldHealth });
