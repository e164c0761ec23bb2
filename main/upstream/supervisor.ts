import { setTimeout as delay } from 'node:timers/promises';
import type { ServerSpec } from '../config/server-plan.ts';
import { Failure, messageOf, type Problem, problemOf } from '../contract/problem.ts';
import type { Health, HeldHealth } from '../contract/servers.ts';
import { type JsonObject, stringifyJson, stringOf } from '../protocol/json.ts';
import type { Listing } from '../protocol/listing.ts';
import { RpcError } from '../protocol/messages.ts';
import type { Era } from '../protocol/revisions.ts';
import { scrubProblem } from '../protocol/scrub.ts';
import type { ConnectionEvents } from './connection.ts';
import { type Line, SHARED_CAPABILITIES } from './handshake.ts';
import { Link, type Quirks } from './link.ts';
import { Lister } from './lister.ts';
import { readListing } from './lists.ts';
import { Retries } from './retries.ts';
import type { Subscriptions } from './subscriptions.ts';
import type { Surroundings } from './surroundings.ts';
import { LinkFailure, sessionLost } from './transport/transport.ts';
import { Watchdog } from './watchdog.ts';

export type LiveHealth = Exclude<Health, HeldHealth>;

export interface SupervisorOptions {
  name: string;
  spec: ServerSpec;
  surroundings: Surroundings;
  subscriptions: Subscriptions;
  /** The end of an earlier process of this server. */
  after?: Promise<unknown>;
  changed(health: LiveHealth): void;
  /** True when the lists differ from the last. */
  listed(listing: Listing): boolean;
  /** Something that the user should see, although the server works. */
  remark(message: string): void;
  /** Set when it serves one caller alone. */
  sole?: ConnectionEvents['sole'] & { capabilities: JsonObject };
}

interface Running {
  link: Link;
  primary: Line;
  watchdog: Watchdog;
  since: number;
}

/** A server that stayed up this long is not in a crash loop. */
const STABLE_MS = 30_000;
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

const logLineOf = ({ level, data }: JsonObject): string =>
  `${stringOf(level)}: ${stringOf(data) ?? stringifyJson(data)}`;

/** Keeps one server connected: starts it, watches it, and starts it again after a pause when it fails. */
export class Supervisor {
  health: LiveHealth = { state: 'idle' };
  #link: Link | undefined;
  #lister: Lister | undefined;
  #running: Running | undefined;
  #starting: Promise<void> | undefined;
  readonly #leaving = new Map<Link, Promise<void>>();
  readonly #retries: Retries;
  readonly #quirks: Quirks = {};
  #renewWhenFree = false;
  #ended = false;

  constructor(readonly options: SupervisorOptions) {
    this.#retries = new Retries(
      EAGER_MS[options.spec.transport === 'stdio' ? 'stdio' : 'remote'],
      () => void this.start(),
    );
  }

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
    this.#retries.forgive();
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
    if (!this.#running) return this.#awaitLine(era);
    const { link, primary, watchdog } = this.#running;
    return watchdog.silence?.then(() => this.line(era)) ?? link.line(era, primary);
  }

  /** An agent's request has ended. */
  served(answered: boolean): void {
    if (!this.#running) return;
    if (answered) {
      this.#retries.forgive();
      this.#running.watchdog.heard();
    }
    if (!this.#renewWhenFree || this.#running.link.busy) return;
    this.#disconnect((link) => link.retire());
    void this.start();
  }

  /** Draws the consequences of a failed request. True when the server turned out to refuse everything on that line. */
  async assess(line: Line, failure: LinkFailure): Promise<boolean> {
    const running = this.#running;
    if (!running?.link.openLines.includes(line)) return failure.how.connection !== 'fine';
    if (failure.how.connection === 'fine') return false;
    if (failure.how.connection === 'lost') {
      line.isForgotten ||= failure.problem === sessionLost;
      this.#lose(running.link, failure);
      return true;
    }
    const verdict = running.watchdog.probe(line, failure);
    // Its caller learns nothing from the probe, and should not wait for it.
    if (failure.how.mayHaveRun) return false;
    const found = await verdict;
    // A server fault in the probe says nothing about why the request was refused.
    if (this.#running !== running) return failure.how.answer === undefined || !found?.how.mayHaveRun;
    // One tool wants more than was granted. The others keep working meanwhile.
    if (failure.problem.code === 'needs-sign-in') this.#setHealth({ state: 'needs-sign-in', problem: failure.problem });
    return false;
  }

  async #awaitLine(era: Era): Promise<Line> {
    const { health } = this;
    const { earliest } = this.#retries;
    if (health.state === 'retrying' && earliest !== undefined) {
      const wait = earliest - Date.now();
      if (wait > NEAR_MS) throw new Failure(health.problem);
      if (wait > 0) await delay(wait);
    }
    if (this.health.state !== 'needs-sign-in') await this.start();
    if (this.#running) return this.line(era);
    throw new Failure('problem' in this.health && !this.#ended ? this.health.problem : stopped);
  }

  async #connect(): Promise<void> {
    const { name, spec, surroundings, sole } = this.options;
    this.#retries.cancel();
    // Through a retry the reason stays on show, rather than flickering.
    if (this.health.state !== 'retrying') this.#setHealth({ state: 'connecting' });
    const capabilities = sole?.capabilities ?? SHARED_CAPABILITIES;
    const link: Link = new Link({
      name,
      spec,
      surroundings,
      capabilities,
      quirks: this.#quirks,
      events: this.#eventsOf(() => link),
    });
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
      this.#lister = new Lister((last) => readListing(primary, spec, warn, last), this.options.listed, failed);
      await this.#lister.start();
      if (this.#link !== link) return;
      const watchdog = this.#watch(link, primary);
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
      sole,
      gap: () => this.refresh(),
      // A handshake that is under way reports the loss itself, or tries another transport.
      lost: (problem) => this.#lister && this.#lose(current(), new Failure(problem)),
      notified: (method, params) => {
        if (this.#link !== current()) return;
        if (method.endsWith('/list_changed')) this.refresh();
        else if (method !== 'notifications/message') this.options.subscriptions.receive(method, params);
        else surroundings.log(name, 'server', logLineOf(params));
      },
      ownerless: (method, blockedByAbandoned) => {
        // A cancelled call that is never answered would block every later question, until a fresh start.
        this.#renewWhenFree ||= blockedByAbandoned;
        const advice = sole ? '' : ' `per_caller: true` keeps agents apart.';
        remark(`Its ${method} request was refused, as it could not be tied to one call or caller.${advice}`);
      },
    };
  }

  #watch(link: Link, primary: Line): Watchdog {
    const fix = 'It may be busy with a long call, so it is left running until that ends.';
    return new Watchdog(primary, {
      busySince: () => link.busySince,
      alive: () => this.#setHealth({ state: 'ready' }),
      busy: ({ problem }) => this.#setHealth({ state: 'retrying', problem: { ...problem, fix }, retryAt: Date.now() }),
      dead: (failure) => this.#lose(link, failure),
    });
  }

  #lose(link: Link, error: unknown): void {
    if (this.#link !== link) return;
    const problem = startProblem(error);
    if (this.#running && Date.now() - this.#running.since > STABLE_MS) this.#retries.forgive();
    // Calls under way may still be answered, or prove that they never ran, unless the server answers nothing.
    this.#disconnect(() => (problem.code === 'unresponsive' ? link.close(problem) : link.retire()));
    if (problem.code === 'needs-sign-in') return this.#setHealth({ state: 'needs-sign-in', problem });
    const retryAt = this.#retries.plan(error instanceof LinkFailure ? error.how.retryAfterMs : undefined);
    this.#setHealth({ state: 'retrying', problem, retryAt });
  }

  #disconnect(end: (link: Link) => Promise<void>): void {
    const link = this.#link;
    this.#retries.cancel();
    this.#running?.watchdog.stop();
    this.#lister?.stop();
    this.#link = this.#running = this.#starting = this.#lister = undefined;
    this.#renewWhenFree = false;
    this.options.subscriptions.attach(undefined);
    if (!link) return;
    const leaving = end(link).finally(() => this.#leaving.delete(link));
    this.#leaving.set(link, leaving);
  }

  #setHealth(health: LiveHealth): void {
    if (this.#ended) return;
    const { redactor } = this.options.surroundings;
    this.health = 'problem' in health ? { ...health, problem: scrubProblem(health.problem, redactor) } : health;
    this.options.changed(this.health);
  }
}
