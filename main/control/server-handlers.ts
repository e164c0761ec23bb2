import type { Handlers } from '../contract/call.ts';
import { Failure } from '../contract/problem.ts';
import { BOARD } from '../contract/product.ts';
import type { serverCalls } from '../contract/servers.ts';
import { Cancellation } from '../protocol/cancellation.ts';
import { atMost } from '../protocol/patience.ts';
import { softwareOf } from '../upstream/trial.ts';
import { overviewOf, statusOf } from './overview.ts';
import type { Parts } from './parts.ts';
import { argumentsIn, callAsUser } from './user-call.ts';

/** Long enough that a first look is rarely empty, short enough that a locked keychain shows something. */
const FIRST_LOAD_MS = 1500;

export function serverHandlers(parts: Parts): Handlers<typeof serverCalls> {
  const { fleet, router, lazy } = parts;
  const trials = new Map<string, Cancellation>();
  return {
    async 'gateway.overview'() {
      await atMost(FIRST_LOAD_MS, [parts.load()]);
      return overviewOf(parts);
    },
    'gateway.wake'() {
      for (const upstream of fleet.all) upstream.wake();
    },
    'server.detail'({ name }) {
      const upstream = fleet.named(name);
      const revisions = upstream.supervisor?.lines.map(({ revision }) => revision) ?? [];
      return {
        ...statusOf(parts, upstream),
        history: upstream.history,
        revisions,
        software: softwareOf(upstream.listing),
      };
    },
    async 'server.restart'({ name }) {
      const upstream = fleet.named(name);
      if (upstream.plan.held) throw new Failure(upstream.problem);
      upstream.begin(true);
      if (lazy) await upstream.supervisor?.settling;
    },
    async 'tool.call'({ id, server, tool, json }) {
      if (server !== undefined && server !== BOARD) fleet.named(server);
      const cancellation = new Cancellation();
      trials.set(id, cancellation);
      const startedAt = performance.now();
      try {
        const { result, text } = await callAsUser(router, { server, tool, args: argumentsIn(json) }, cancellation);
        return { json: text, isError: result.isError === true, durationMs: performance.now() - startedAt };
      } finally {
        trials.delete(id);
      }
    },
    'tool.cancel': ({ id }) => trials.get(id)?.cancel(),
  };
}
