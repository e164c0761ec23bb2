import { setTimeout as delay } from 'node:timers/promises';
import type { ServerSpec } from '../config/server-plan.ts';
import { Failure, messageOf, type Problem, problemOf } from '../contract/problem.ts';
import type { Health, HeldHealth } from '../contract/servers.ts';
import { type JsonObject, stringifyJson, stringOf } from '../protocol/json.ts';
import type { Listing } from '../protocol/listing.ts';
import { RpcError } from '../protocol/messages.ts';
import type { Era } from '../protocol/revisions.ts';
import { backOff } from './back-off.ts';
import type { ConnectionEvents } from './connection.ts';
import { type Line, SHARED_CAPABILITIES } from './handshake.ts';
import { Link } from './link.ts';
import { Lister } from './lister.ts';
import { readListing } from './lists.ts';
import type { Party } from './party.ts';
import type { Subscriptions } from './subscriptions.ts';
import type { Surroundings } from './surroundings.ts';
import { LinkFailure } from './transport/transport.ts';
import { type Verdict, Watchdog } from './watchdog.ts';

export type LiveHealth = Exclude<Health, HeldHealth>;

export interface SupervisorOptions {
  name: string;
  spec: ServerSpec;
  surroundings: Surroundings;
  subscriptions: Subscriptions;
  /** The end of an earlier process of this server. */
  after?: Promise<unknown>;
  changed(health: LiveHealth): void;
  listed(listing: Listing): void;
  /** Something that the user should see, although the server works. */
  remark(message: string): void;
  /** Set when it serves one caller alone. */
  sole?: { capabilities: JsonObject; party(): Party | undefined };
}

interface Running {
  link: Link;
  primary: Line;
  watchdog: Watchdog;
  since: number;
}

/** A server that stayed up this long is not in a crash loop. */
const STABLE_MS = 30_000;
const LONGEST_BACK_OFF_MS = 30_000;
/** A call waits for a retry that is this near. */
const NEAR_MS = 2000;
/** A call brings a later retry forward, but no closer than this to the last failure. */
const EAGER_MS = { stdio: 5000, remote: 200 };

const stopped: Problem = {
  code: 'stopped',
  message: 'It was stopped or reconfigured.',
  fix: 'Try again once it is ready.',
};

function startProblem(error: unknown): Problem {
  if (!(error instanceof RpcError)) return problemOf(error);
  return {
    code: 'refused',
    message: `It answered with an error: ${error.message}`,
    fix: 'Read its log, and check its settings.',
  };
}

/** Keeps one server connected: starts it, watches it, and starts it again after a pause when it fails. */
export class Supervisor {
  health: LiveHealth = { state: 'idle' };
  #link: Link | undefined;
  #lister: Lister | undefined;
  #running: Running | undefined;
  #starting: Promise<void> | undefined;
  readonly #leaving = new Map<Link, Promise<void>>();
  #retry: { timer: NodeJS.Timeout; notBefore: number } | undefined;
  #failures = 0;
  #renewWhenFree = false;
  #ended = false;

  constructor(readonly options: SupervisorOptions) {}

  get lines(): Line[] {
    return this.#running?.link.openLines ?? [];
  }

  /** Set while its lists are about to change. */
  get settling(): Promise<void> | undefined {
    return this.#starting ?? this.#lister?.reading;
  }

  /** Does nothing when it is already running or starting. Resolves when the attempt is over, well or not. */
  start(): Promise<void> {
    if (this.#running || this.#ended) return Promise.resolve();
    this.#starting ??= this.#connect();
    return this.#starting;
  }

  /** Lists again, unless the lists are younger than this. */
  refresh(youngerThanMs = 0): void {
    this.#lister?.refresh(youngerThanMs);
  }

  /** After sleep or a network change, what was known of the server no longer holds. */
  wake(): void {
    this.#failures = 0;
    if (this.#running) void this.#running.watchdog.probe();
    else if (this.health.state === 'retrying') void this.start();
  }

  /** Lets the server go until it is next needed. */
  rest(): void {
    this.#disconnect((link) => link.close(stopped));
    this.#setHealth({ state: 'idle' });
  }

  /** Resolves once nothing of the server is left. */
  async stop(): Promise<void> {
    this.#ended = true;
    const starting = this.#starting;
    this.#disconnect((link) => link.close(stopped));
    await Promise.all([starting, ...[...this.#leaving.keys()].map((link) => link.close(stopped))]);
  }

  /** A line for a caller of that generation. It waits for a start, and throws a Failure when the server is down. */
  line(era: Era): Line | Promise<Line> {
    return this.#running ? this.#running.link.line(era, this.#running.primary) : this.#awaitLine(era);
  }

  /** An agent's request has ended. */
  served(answered: boolean): void {
    if (!this.#running) return;
    if (answered) this.#failures = 0;
    if (answered && this.health.state === 'retrying') this.#setHealth({ state: 'ready' });
    if (!this.#renewWhenFree || this.#running.link.busy) return;
    this.#disconnect((link) => link.retire());
    void this.start();
  }

  /** Draws the consequences of a failed request. True when its line turned out to be lost. */
  async assess(line: Line, failure: LinkFailure): Promise<boolean> {
    const running = this.#running;
    if (!running?.link.openLines.includes(line)) return failure.how.connection !== 'fine';
    if (failure.how.connection === 'fine') return false;
    if (failure.how.connection === 'lost') {
      this.#lose(running.link, failure);
      return true;
    }
    const verdict = running.watchdog.probe(line);
    // Its caller learns nothing from the probe, and should not wait for it.
    if (failure.how.mayHaveRun) return false;
    await verdict;
    if (this.#running !== running) return true;
    // One tool wants more than was granted. The others keep working meanwhile.
    if (failure.problem.code === 'needs-sign-in') this.#setHealth({ state: 'needs-sign-in', problem: failure.problem });
    return false;
  }

  async #awaitLine(era: Era): Promise<Line> {
    const { health } = this;
    const retry = this.#retry;
    if (health.state === 'retrying' && retry && !this.#starting) {
      const wait = Math.min(retry.notBefore, health.retryAt) - Date.now();
      if (wait > NEAR_MS) throw new Failure(health.problem);
      if (wait > 0) await delay(wait);
    }
    if (this.health.state !== 'needs-sign-in') await this.start();
    if (this.#running) return this.line(era);
    throw new Failure('problem' in this.health && !this.#ended ? this.health.problem : stopped);
  }

  async #connect(): Promise<void> {
    const { name, spec, surroundings, sole } = this.options;
    clearTimeout(this.#retry?.timer);
    this.#retry = undefined;
    // Through a retry the reason stays on show, rather than flickering.
    if (this.health.state !== 'retrying') this.#setHealth({ state: 'connecting' });
    const capabilities = sole?.capabilities ?? SHARED_CAPABILITIES;
    const link: Link = new Link({ name, spec, surroundings, capabilities, events: this.#eventsOf(() => link) });
    this.#link = link;
    const deadline = setTimeout(() => {
      const message = `It did not finish starting within ${spec.startTimeoutMs / 1000} s.`;
      const problem = { code: 'start-timeout', message, fix: 'Read its log. If it is just slow, raise `timeout`.' };
      void link.close(problem);
      this.#lose(link, new Failure(problem));
    }, spec.startTimeoutMs);
    try {
      // The old process may hold a port or a lock that the new one needs.
      if (spec.transport === 'stdio') await Promise.all([this.options.after, ...this.#leaving.values()]);
      if (this.#link !== link) return;
      const primary = await link.open();
      if (this.#link !== link) return;
      const warn = (message: string) => this.#link === link && surroundings.log(name, 'patchbay', message);
      const failed = (error: unknown) => {
        warn(`Its lists could not be read again: ${messageOf(error)}`);
        if (error instanceof LinkFailure) void this.assess(primary, error);
      };
      this.#lister = new Lister(() => readListing(primary, spec, warn), this.options.listed, failed);
      await this.#lister.start();
      if (this.#link !== link) return;
      const watchdog = new Watchdog(primary, (verdict) => this.#heed(link, verdict));
      this.#running = { link, primary, watchdog, since: Date.now() };
      this.#starting = undefined;
      this.options.subscriptions.attach(primary);
      this.#setHealth({ state: 'ready' });
      if (spec.transport === 'stdio') void surroundings.children.survey();
    } catch (error) {
      this.#lose(link, error);
    } finally {
      clearTimeout(deadline);
    }
  }

  #eventsOf(current: () => Link): ConnectionEvents {
    const { name, surroundings, sole, remark } = this.options;
    return {
      soleParty: sole?.party,
      gap: () => this.refresh(),
      // A handshake that is under way reports the loss itself, or tries another transport.
      lost: (problem) => this.#lister && this.#lose(current(), new Failure(problem)),
      notified: (method, params) => {
        if (this.#link !== current()) return;
        if (method.endsWith('/list_changed')) this.refresh();
        else if (method !== 'notifications/message') this.options.subscriptions.receive(method, params);
        else
          surroundings.log(
            name,
            'server',
            `${stringOf(params.level)}: ${stringOf(params.data) ?? stringifyJson(params.data)}`,
          );
      },
      ownerless: (method, blockedByAbandoned) => {
        // A cancelled call that is never answered would block every later question, until a fresh start.
        this.#renewWhenFree ||= blockedByAbandoned;
        remark(
          `Its ${method} request was refused, as it could not be tied to one agent. Set \`per_caller: true\` if this recurs.`,
        );
      },
    };
  }

  #heed(link: Link, verdict: Verdict): void {
    if (!verdict) {
      if (this.health.state === 'retrying') this.#setHealth({ state: 'ready' });
    } else if (verdict.problem.code === 'unresponsive' && link.busy) {
      const fix = 'It may be busy with a long call, so it is left running until that ends.';
      this.#setHealth({ state: 'retrying', problem: { ...verdict.problem, fix }, retryAt: Date.now() });
    } else this.#lose(link, verdict);
  }

  #lose(link: Link, error: unknown): void {
    if (this.#link !== link) return;
    const problem = startProblem(error);
    if (this.#running && Date.now() - this.#running.since > STABLE_MS) this.#failures = 0;
    this.#disconnect(() => link.retire());
    if (problem.code === 'needs-sign-in') return this.#setHealth({ state: 'needs-sign-in', problem });

    const askedMs = (error instanceof LinkFailure && error.how.retryAfterMs) || 0;
    const waitMs = Math.max(backOff(this.#failures, LONGEST_BACK_OFF_MS), askedMs);
    const eagerMs = this.#failures++ === 0 ? 0 : EAGER_MS[this.options.spec.transport === 'stdio' ? 'stdio' : 'remote'];
    this.#retry = {
      timer: setTimeout(() => void this.start(), waitMs),
      notBefore: Date.now() + Math.max(eagerMs, askedMs),
    };
    this.#setHealth({ state: 'retrying', problem, retryAt: Date.now() + waitMs });
  }

  #disconnect(end: (link: Link) => Promise<void>): void {
    const link = this.#link;
    clearTimeout(this.#retry?.timer);
    this.#running?.watchdog.stop();
    this.#lister?.stop();
    this.#link = this.#running = this.#starting = this.#retry = this.#lister = undefined;
    this.#renewWhenFree = false;
    this.options.subscriptions.attach(undefined);
    if (link)
      this.#leaving.set(
        link,
        end(link).finally(() => this.#leaving.delete(link)),
      );
  }

  #setHealth(health: LiveHealth): void {
    if (this.#ended) return;
    const { redactor } = this.options.surroundings;
    this.health =
      'problem' in health
        ? {
            ...health,
            problem: {
              ...health.problem,
              message: redactor.scrub(health.problem.message),
              fix: redactor.scrub(health.problem.fix),
            },
          }
        : health;
    this.options.changed(this.health);
  }
}
