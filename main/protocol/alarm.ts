export interface Sleeper {
  /** In the time of `performance.now()`. It may be put off at any moment. */
  dueAt: number;
  wake(): void;
}

/**
 * One timer for many requests. Nearly all of them end long before they are due, and a timer of their own would cost
 * each a change to the event loop's schedule, twice.
 */
export class Alarm {
  #timer: NodeJS.Timeout | undefined;
  #ringsAt = Infinity;

  constructor(readonly sleepers: () => Sleeper[]) {}

  ringBy(time: number): void {
    if (time >= this.#ringsAt) return;
    clearTimeout(this.#timer);
    this.#ringsAt = time;
    this.#timer = setTimeout(() => this.#ring(), Math.min(time - performance.now(), 2 ** 30)).unref();
  }

  #ring(): void {
    this.#ringsAt = Infinity;
    const now = performance.now();
    for (const sleeper of this.sleepers()) if (sleeper.dueAt <= now) sleeper.wake();
    for (const { dueAt } of this.sleepers()) this.ringBy(dueAt);
  }
}
