import { isDeepStrictEqual } from 'node:util';
import type { ServerPlan } from '../config/server-plan.ts';
import { Failure, type Problem, problemOf } from '../contract/problem.ts';
import type { Health, StateChange } from '../contract/servers.ts';
import type { Caller } from '../protocol/caller.ts';
import type { JsonObject } from '../protocol/json.ts';
import type { Listing } from '../protocol/listing.ts';
import { type Forwarding, forward, unavailable } from './forward.ts';
import { IdleTimer } from './idle-timer.ts';
import type { ListingCache } from './listing-cache.ts';
import type { Party } from './party.ts';
import { type Instance, PrivateInstances } from './private-instances.ts';
import { type Subscription, Subscriptions, type UpdateListener } from './subscriptions.ts';
import { Supervisor } from './supervisor.ts';
import type { Surroundings } from './surroundings.ts';

const HISTORY_LENGTH = 100;

export interface UpstreamOptions {
  surroundings: Surroundings;
  cache: ListingCache;
  /** Start nothing before it is needed, as for a single command. */
  lazy: boolean;
  changed(upstream: Upstream, entered: StateChange | undefined): void;
  listed(upstream: Upstream): void;
  remark(upstream: Upstream, message: string): void;
}

const disabled = { code: 'disabled', message: 'It is switched off.', fix: 'Enable it in Patchbay.' };
const notReady = { code: 'not-ready', message: 'It is not ready.', fix: 'Try again in a moment.' };

/** One configured server, through every change to its entry. */
export class Upstream {
  plan: ServerPlan;
  health: Health = { state: 'idle' };
  since = Date.now();
  listing: Listing | undefined;
  readonly history: StateChange[] = [];
  readonly #options: UpstreamOptions;
  readonly #subscriptions = new Subscriptions(() => this.#shared?.supervisor.refresh());
  #shared: Instance | undefined;
  #private: PrivateInstances | undefined;
  #leaving: Promise<unknown> = Promise.resolve();

  constructor(plan: ServerPlan, options: UpstreamOptions) {
    this.plan = plan;
    this.#options = options;
  }

  get name(): string {
    return this.plan.name;
  }

  get supervisor(): Supervisor | undefined {
    return this.#shared?.supervisor;
  }

  /** Why it cannot serve a call, for when it cannot. */
  get problem(): Problem {
    if ('problem' in this.health) return this.health.problem;
    return this.health.state === 'disabled' ? disabled : notReady;
  }

  /** Restarts only when what runs has changed. */
  apply(plan: ServerPlan): void {
    const same = isDeepStrictEqual([plan.spec, plan.held], [this.plan.spec, this.plan.held]);
    this.plan = plan;
    if (same) this.#options.changed(this, undefined);
    else this.begin();
  }

  /** Ends whatever runs, and starts afresh. With `now`, even a server that would wait for its first use. */
  begin(now = false): void {
    const { spec, held, name } = this.plan;
    const { surroundings, cache, lazy } = this.#options;
    void this.stop();
    this.#setListing(spec && cache.read(this.plan));
    if (held) return this.#setHealth(held);

    const subscriptions = this.#subscriptions;
    const supervisor = new Supervisor({
      name,
      spec,
      surroundings,
      subscriptions,
      after: this.#leaving,
      changed: (health) => this.#setHealth(health),
      remark: (message) => this.#options.remark(this, message),
      listed: (listing) => {
        const changed = this.#setListing(listing);
        if (changed) cache.write(this.plan, listing);
        return changed;
      },
    });
    const restIfUnused = () => {
      if (supervisor.health.state === 'ready' && subscriptions.isEmpty) supervisor.rest();
      else if (supervisor.health.state !== 'idle') idle?.reset();
    };
    const idle = spec.idleTimeoutMs === undefined ? undefined : new IdleTimer(spec.idleTimeoutMs, restIfUnused);
    this.#shared = { supervisor, subscriptions, idle };
    this.#private = spec.perCaller ? new PrivateInstances(name, spec, surroundings) : undefined;
    if (!now && (lazy || (idle && this.listing))) this.#setHealth({ state: 'idle' });
    else void supervisor.start();
  }

  /** Resolves once nothing of it is left. */
  async stop(): Promise<void> {
    this.#shared?.idle?.stop();
    this.#leaving = Promise.all([
      this.#leaving,
      this.#shared?.supervisor.stop(),
      this.#private?.end(() => true),
    ]).then();
    this.#shared = this.#private = undefined;
    await this.#leaving;
  }

  /** Its entry is gone from the configuration. */
  remove(): Promise<void> {
    this.#subscriptions.ended = true;
    return this.stop();
  }

  request(caller: Caller, party: Party, request: Forwarding): Promise<JsonObject> {
    const { supervisor, idle } = this.#instance(caller, party);
    const answer = forward(this.name, supervisor, request);
    return idle ? idle.during(answer) : answer;
  }

  async subscribe(caller: Caller, uri: string, listener: UpdateListener): Promise<Subscription> {
    const { supervisor, subscriptions, idle } = this.#instance(caller);
    idle?.reset();
    try {
      await supervisor.start();
      await subscriptions.add(uri, listener);
    } catch (error) {
      throw error instanceof Failure ? unavailable(this.name, error.problem, false) : error;
    }
    return { end: () => subscriptions.remove(uri, listener), hasLapsed: () => subscriptions.ended };
  }

  /** The machine has woken, or changed its network. */
  wake(): void {
    this.supervisor?.wake();
    this.#private?.wake();
  }

  rootsChanged(caller: Caller): void {
    this.#private?.rootsChanged(caller);
  }

  /** Ends the processes of callers that have gone. */
  release(whose: (caller: Caller) => boolean): void {
    void this.#private?.end(whose);
  }

  #instance(caller: Caller, party?: Party): Instance {
    if (!this.#shared) throw unavailable(this.name, this.problem, false);
    try {
      return this.#private?.of(caller, party) ?? this.#shared;
    } catch (error) {
      throw unavailable(this.name, problemOf(error), false);
    }
  }

  #setListing(listing: Listing | undefined): boolean {
    if (JSON.stringify(listing) === JSON.stringify(this.listing)) return false;
    this.listing = listing;
    this.#options.listed(this);
    return true;
  }

  #setHealth(health: Health): void {
    const message = 'problem' in health ? health.problem.message : undefined;
    const last = this.history.at(-1);
    let entered: StateChange | undefined;
    if (last?.state !== health.state) this.since = Date.now();
    if (last?.state !== health.state || last.message !== message) {
      entered = { at: Date.now(), state: health.state, message };
      if (this.history.push(entered) > HISTORY_LENGTH) this.history.shift();
    }
    this.health = health;
    this.#options.changed(this, entered);
  }
}
