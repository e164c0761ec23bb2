import { z } from 'zod';
import { returns } from './call.ts';
import type { Diagnostic } from './config.ts';
import type { Problem } from './problem.ts';

/** States that the configuration alone decides. Such a server is never started. */
export type HeldHealth =
  | { state: 'disabled' }
  | { state: 'needs-secret'; problem: Problem; missing: string[] }
  | { state: 'needs-approval' | 'invalid' | 'unsupported'; problem: Problem };

export type Health =
  | HeldHealth
  | { state: 'ready' | 'connecting' | 'idle' }
  | { state: 'retrying'; problem: Problem; retryAt: number }
  | { state: 'needs-sign-in'; problem: Problem };

export type ServerState = Health['state'];

/** What a server's entry says of it, and where the entry is. */
export interface ServerEntry {
  name: string;
  description: string;
  transport: string;
  /** The command line or URL as written, before any substitution. */
  target: string;
  file: string;
  line: number;
  linked: boolean;
}

export interface ServerStatus extends ServerEntry {
  health: Health;
  /** When the server entered its state. */
  since: number;
  tools: number;
  /** The durations of its latest calls in milliseconds, oldest first. */
  latencies: number[];
}

export interface Overview {
  /** The address of `/mcp`, or null while nothing listens. */
  url: string | null;
  /** Why nothing listens, such as a busy port. */
  problem: Problem | null;
  home: string;
  configFile: string;
  diagnostics: Diagnostic[];
  servers: ServerStatus[];
}

export interface StateChange {
  at: number;
  state: ServerState;
  message?: string;
}

export interface ServerDetail extends ServerStatus {
  /** Oldest first. */
  history: StateChange[];
  /** The protocol revisions of its open connections. */
  revisions: string[];
  /** What the server calls itself. */
  software: string | null;
}

export const serverName = z.object({ name: z.string() });

export const serverCalls = {
  'gateway.overview': returns<Overview>().given(z.object({})),
  /** Probes every connection and resets back-off, as after sleep. */
  'gateway.wake': returns().given(z.object({})),
  'server.detail': returns<ServerDetail>().given(serverName),
  'server.restart': returns().given(serverName),
  /**
   * Calls a tool: by its exposed name, or by the server's own name when `server` is given. Arguments and result are
   * JSON text, so that large integers survive. `id` names the call for `tool.cancel`.
   */
  'tool.call': returns<{ json: string; isError: boolean; durationMs: number }>().given(
    z.object({ id: z.string(), server: z.string().optional(), tool: z.string(), json: z.string() }),
  ),
  'tool.cancel': returns().given(z.object({ id: z.string() })),
};

export interface ServerEvents {
  'gateway.changed': Overview;
}
