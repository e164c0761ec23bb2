import { backOff } from './back-off.ts';

const LONGEST_BACK_OFF_MS = 30_000;

/** When a failed server is tried again. */
export class Retries {
  /** A call may bring the next try forward to this time. Undefined while none is planned. */
  earliest: number | undefined;
  #failures = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    /** The least time between a repeated failure and a try that a call brings on. */
    readonly eagerMs: number,
    readonly retry: () => void,
  ) {}

  /** Plans the next try, and returns its time. `askedMs` is the server's own Retry-After. */
  plan(askedMs = 0): number {
    const waitMs = Math.max(backOff(this.#failures, LONGEST_BACK_OFF_MS), askedMs);
    const eagerMs = this.#failures++ === 0 ? 0 : this.eagerMs;
    this.#timer = setTimeout(this.retry, waitMs);
    this.earliest = Date.now() + Math.min(waitMs, Math.max(eagerMs, askedMs));
    return Date.now() + waitMs;
  }

  cancel(): void {
    clearTimeout(this.#timer);
    this.earliest = undefined;
  }

  /** The server has proved itself, so its next failure starts from the shortest pause. */
  forgive(): void {
    this.#failures = 0;
  }
}
