import { problemOf } from '../contract/problem.ts';
import { ERROR, RpcError } from '../protocol/messages.ts';
import { type Line, ownRequest } from './handshake.ts';
import { LinkFailure, sessionLost } from './transport/transport.ts';

/** The two add up to less than the 15 s and 60 s within which a wedged server must stop showing as ready. */
const PACE = {
  stdio: { quietMs: 5000, patienceMs: 8000 },
  remote: { quietMs: 25_000, patienceMs: 20_000 },
};
/** A call that was sent this soon after a probe may have overtaken it. */
const OVERTAKING_MS = 1000;

/** How servers word a lost session when they report it as an ordinary error. */
export const tellsOfLostSession = ({ message }: RpcError): boolean =>
  /session.{0,50}(not found|expired|invalid|unknown|terminated)|(unknown|invalid|no valid) session|not initiali[sz]ed/i.test(
    message,
  );

/** Undefined when the server is alive. */
export type Verdict = LinkFailure | undefined;

/** Some servers answer `ping` without looking at its session, so that proves nothing after such a refusal. */
const doubtsSession = ({ how: { status, answer } }: LinkFailure): boolean =>
  status === 400 || (answer !== undefined && tellsOfLostSession(answer));

interface Ward {
  /** When the oldest call under way was sent. */
  busySince(): number;
  alive(): void;
  /** It gives no answer, but a call that it began earlier could be why. */
  busy(failure: LinkFailure): void;
  dead(failure: LinkFailure): void;
}

/** Probes a line whenever it has been quiet, and on demand. */
export class Watchdog {
  /** Set while the server is silent behind a long call. New calls wait for this, or they would shield a wedged server for ever. */
  silence: Promise<void> | undefined;
  readonly #pace: (typeof PACE)['stdio'];
  readonly #probes = new Map<Line, Promise<Verdict>>();
  /** Some legacy servers ignore or refuse `ping`, so until it has worked, a failed one proves nothing. */
  #legacyProbe: 'ping' | 'tools/list' | undefined;
  #endSilence: (() => void) | undefined;
  #timer: NodeJS.Timeout | undefined;
  #stopped = false;

  constructor(
    readonly primary: Line,
    readonly ward: Ward,
  ) {
    this.#pace = primary.connection.transport.kind === 'stdio' ? PACE.stdio : PACE.remote;
    this.#schedule(this.#pace.quietMs);
  }

  /** Callers that ask at once share one probe. `cause` is the failed request that calls for it. */
  probe(line = this.primary, cause?: LinkFailure): Promise<Verdict> {
    const running = this.#probes.get(line) ?? this.#examine(line, cause);
    this.#probes.set(line, running);
    return running;
  }

  /** The server has answered something. */
  heard(): void {
    if (!this.silence) return;
    this.#release();
    this.ward.alive();
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
    this.#release();
  }

  #release(): void {
    this.#endSilence?.();
    this.silence = this.#endSilence = undefined;
  }

  #schedule(waitMs: number): void {
    if (this.#stopped) return;
    this.#timer = setTimeout(async () => {
      const quietFor = Date.now() - this.primary.connection.heardAt;
      if (quietFor >= 0 && quietFor < this.#pace.quietMs && !this.silence)
        return this.#schedule(this.#pace.quietMs - quietFor);
      const verdict = await this.probe();
      this.#schedule(verdict ? 0 : this.#pace.quietMs);
    }, waitMs);
  }

  async #examine(line: Line, cause: LinkFailure | undefined): Promise<Verdict> {
    const { patienceMs } = this.#pace;
    const startedAt = performance.now();
    const legacyProbe = cause && doubtsSession(cause) ? 'tools/list' : this.#legacyProbe;
    const known = line.era === 'modern' ? 'server/discover' : legacyProbe;
    let verdict = await this.#ask(line, known ?? 'ping', known ? patienceMs : patienceMs / 4);
    if (verdict && !known && verdict.how.connection !== 'lost') {
      verdict = await this.#ask(line, 'tools/list', (patienceMs * 3) / 4);
      if (!verdict) this.#legacyProbe = 'tools/list';
    }
    line.isForgotten ||= verdict?.problem === sessionLost;
    this.#probes.delete(line);
    if (this.#stopped) return verdict;

    if (!verdict) this.heard();
    else if (verdict.problem.code === 'unresponsive' && this.ward.busySince() < startedAt + OVERTAKING_MS) {
      this.silence ??= new Promise((resolve) => {
        this.#endSilence = resolve;
      });
      this.ward.busy(verdict);
    } else this.ward.dead(verdict);
    return verdict;
  }

  async #ask(line: Line, method: string, timeoutMs: number): Promise<Verdict> {
    const sentAt = Date.now();
    try {
      await ownRequest(line, method, {}, { timeoutMs });
      if (method === 'ping') this.#legacyProbe = method;
      return undefined;
    } catch (error) {
      const isLegacy = line.era === 'legacy';
      if (!(error instanceof LinkFailure)) {
        // An error shows life too, unless a modern server does not know its own probe.
        const isLegacyAnswer = error instanceof RpcError && isLegacy;
        if (isLegacyAnswer && !tellsOfLostSession(error)) return undefined;
        return new LinkFailure(isLegacyAnswer ? sessionLost : problemOf(error), {
          mayHaveRun: false,
          connection: 'lost',
        });
      }
      if (error.how.connection === 'fine' || (isLegacy && error.how.answer?.code === ERROR.methodNotFound))
        return undefined;
      if (error.problem.code !== 'timeout') return error;
      if (line.connection.heardAt > sentAt) return undefined;
      const message = `It has not answered for ${Math.round((Date.now() - line.connection.heardAt) / 1000)} s.`;
      return new LinkFailure({ code: 'unresponsive', message, fix: 'Read its log, or restart it.' }, error.how);
    }
  }
}
