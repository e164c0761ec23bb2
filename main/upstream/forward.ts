import { Failure, type Problem } from '../contract/problem.ts';
import type { JsonObject } from '../protocol/json.ts';
import { ERROR, RpcError, severityOf } from '../protocol/messages.ts';
import type { Era } from '../protocol/revisions.ts';
import { type Line, ownRequest } from './handshake.ts';
import type { Outgoing } from './pending-request.ts';
import type { Supervisor } from './supervisor.ts';
import { LinkFailure } from './transport/transport.ts';

/** An agent's request, which takes its final form once the server's generation is known. */
export interface Forwarding {
  era: Era;
  prepare(line: Line): Outgoing;
}

/** The error that an agent gets when its request came to nothing. */
export function unavailable(server: string, { code, message, fix }: Problem, mayHaveRun: boolean): RpcError {
  const outcome = mayHaveRun ? 'The call may have run, so it was not sent again.' : 'The call did not run.';
  const text = `Server "${server}" failed: ${message} ${outcome} ${fix}`;
  return new RpcError(ERROR.gateway, text, { code, server, mayHaveRun });
}

/** A legacy connection has one level for all callers, so it gets the most verbose that any has asked for. */
function widenLogLevel(line: Line, level: string): Promise<unknown> | undefined {
  if (line.era === 'modern' || !line.capabilities.logging) return undefined;
  if (!line.logging || severityOf(level) < severityOf(line.logging.level)) {
    line.logging = { level, set: ownRequest(line, 'logging/setLevel', { level }, { timeoutMs: 2000 }).catch(() => {}) };
  }
  return line.logging.set;
}

/** Sends a request, and once more on a new connection if it provably never ran. Fails with an RpcError. */
export async function forward(server: string, supervisor: Supervisor, request: Forwarding): Promise<JsonObject> {
  for (let isRepeat = false; ; isRepeat = true) {
    let line: Line | undefined;
    try {
      const opening = supervisor.line(request.era);
      line = opening instanceof Promise ? await opening : opening;
      const outgoing = request.prepare(line);
      if (outgoing.logLevel !== undefined) await widenLogLevel(line, outgoing.logLevel);
      const result = await line.connection.request(outgoing);
      supervisor.served(true);
      return result;
    } catch (error) {
      if (!line || !(error instanceof LinkFailure)) {
        supervisor.served(error instanceof RpcError);
        throw error instanceof Failure ? unavailable(server, error.problem, false) : error;
      }
      const { mayHaveRun, answer, retryAfterMs } = error.how;
      const lost = await supervisor.assess(line, error);
      if (lost && !mayHaveRun && !isRepeat) continue;
      if (answer && !lost) throw answer;
      const fix = retryAfterMs ? `It asks to wait ${Math.ceil(retryAfterMs / 1000)} s.` : error.problem.fix;
      throw unavailable(server, { ...error.problem, fix }, mayHaveRun);
    }
  }
}
