import { setTimeout as delay } from 'node:timers/promises';
import type { Listing } from '../protocol/listing.ts';

/** A flood of change notifications costs one reading in this time. */
const PAUSE_MS = 100;

/** Keeps one connection's lists current, with one reading under way at a time. */
export class Lister {
  /** Set while a reading is under way or due. */
  reading: Promise<void> | undefined;
  #stale = false;
  #readAt = 0;
  #stopped = false;

  constructor(
    readonly read: () => Promise<Listing>,
    readonly listed: (listing: Listing) => void,
    readonly failed: (error: unknown) => void,
  ) {}

  /** The first reading, whose failure is the connection's. */
  start(): Promise<void> {
    const first = this.#readOnce();
    this.reading = first.then(
      () => this.#catchUp(),
      () => {},
    );
    return first;
  }

  refresh(youngerThanMs: number): void {
    if (youngerThanMs > 0 && Date.now() - this.#readAt < youngerThanMs) return;
    this.#stale = true;
    this.reading ??= Promise.resolve().then(() => this.#catchUp());
  }

  stop(): void {
    this.#stopped = true;
  }

  async #catchUp(): Promise<void> {
    while (this.#stale && !this.#stopped) {
      await delay(Math.min(PAUSE_MS, Math.max(0, this.#readAt + PAUSE_MS - Date.now())));
      await this.#readOnce().catch((error: unknown) => this.#stopped || this.failed(error));
    }
    this.reading = undefined;
  }

  async #readOnce(): Promise<void> {
    this.#stale = false;
    this.#readAt = Date.now();
    const listing = await this.read();
    if (!this.#stopped) this.listed(listing);
  }
}
