import { problemOf } from '../contract/problem.ts';
import { ERROR, RpcError } from '../protocol/messages.ts';
import { type Line, ownRequest } from './handshake.ts';
import { LinkFailure } from './transport/transport.ts';

/** The two add up to less than the 15 s and 60 s within which a wedged server must stop showing as ready. */
const PACE = {
  stdio: { quietMs: 5000, patienceMs: 8000 },
  remote: { quietMs: 25_000, patienceMs: 20_000 },
};

/** Undefined when the server is alive. */
export type Verdict = LinkFailure | undefined;

/** Probes a line whenever it has been quiet, and on demand. */
export class Watchdog {
  readonly #pace: (typeof PACE)['stdio'];
  readonly #probes = new Map<Line, Promise<Verdict>>();
  #timer: NodeJS.Timeout | undefined;
  #stopped = false;

  constructor(
    readonly primary: Line,
    readonly report: (verdict: Verdict) => void,
  ) {
    this.#pace = primary.connection.transport.kind === 'stdio' ? PACE.stdio : PACE.remote;
    this.#schedule(this.#pace.quietMs);
  }

  /** Callers that ask at once share one probe. */
  probe(line = this.primary): Promise<Verdict> {
    const running = this.#probes.get(line) ?? this.#send(line);
    this.#probes.set(line, running);
    return running;
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
  }

  #schedule(waitMs: number): void {
    if (this.#stopped) return;
    this.#timer = setTimeout(async () => {
      const quietFor = Date.now() - this.primary.connection.heardAt;
      if (quietFor >= 0 && quietFor < this.#pace.quietMs) return this.#schedule(this.#pace.quietMs - quietFor);
      const verdict = await this.probe();
      this.#schedule(verdict ? 0 : this.#pace.quietMs);
    }, waitMs);
  }

  async #send(line: Line): Promise<Verdict> {
    const sentAt = Date.now();
    const method = line.era === 'modern' ? 'server/discover' : 'ping';
    let verdict: Verdict;
    try {
      await ownRequest(line, method, {}, { timeoutMs: this.#pace.patienceMs });
    } catch (error) {
      verdict = this.#judge(error, line, sentAt);
    }
    this.#probes.delete(line);
    if (!this.#stopped) this.report(verdict);
    return verdict;
  }

  #judge(error: unknown, line: Line, sentAt: number): Verdict {
    if (!(error instanceof LinkFailure)) {
      // Many legacy servers do not know `ping`, and saying so shows life. A modern one always knows its probe.
      if (error instanceof RpcError && line.era === 'legacy' && !/session|not initiali[sz]ed/i.test(error.message))
        return undefined;
      return new LinkFailure(problemOf(error), { mayHaveRun: false, connection: 'lost' });
    }
    if (error.how.connection === 'fine' || (line.era === 'legacy' && error.how.answer?.code === ERROR.methodNotFound))
      return undefined;
    if (error.problem.code !== 'timeout') return error;
    if (line.connection.heardAt > sentAt) return undefined;
    const message = `It has not answered for ${Math.round((Date.now() - line.connection.heardAt) / 1000)} s.`;
    return new LinkFailure({ code: 'unresponsive', message, fix: 'Read its log, or restart it.' }, error.how);
  }
}
