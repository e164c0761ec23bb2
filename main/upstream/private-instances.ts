import type { ServerSpec } from '../config/server-plan.ts';
import { Failure } from '../contract/problem.ts';
import type { Caller } from '../protocol/caller.ts';
import { stringifyJson } from '../protocol/json.ts';
import { SHARED_CAPABILITIES } from './handshake.ts';
import { IdleTimer } from './idle-timer.ts';
import type { Party } from './party.ts';
import { Subscriptions } from './subscriptions.ts';
import { Supervisor } from './supervisor.ts';
import type { Surroundings } from './surroundings.ts';

const MOST_INSTANCES = 32;
/** Most agents never say goodbye, so this is how their processes end. */
const DEFAULT_IDLE_MS = 30 * 60_000;

export interface Instance {
  supervisor: Supervisor;
  subscriptions: Subscriptions;
  idle: IdleTimer | undefined;
}

interface PrivateInstance extends Instance {
  key: string;
  idle: IdleTimer;
  caller: Caller;
  /** Its caller's latest request, through which a question outside any call can still reach them. */
  party?: Party;
}

/** Without a window to go by, the token stands for the caller, and its roots keep two projects apart. */
const keyOf = ({ agent, window }: Caller, party?: Party): string =>
  window === undefined ? `token ${stringifyJson([agent, party?.roots])}` : `window ${window}`;

/** The processes or sessions of a `per_caller` server: one for each caller that uses it. */
export class PrivateInstances {
  /** The least recently used comes first. */
  readonly #instances = new Map<string, PrivateInstance>();
  readonly #leaving = new Set<Promise<void>>();

  constructor(
    readonly name: string,
    readonly spec: ServerSpec,
    readonly surroundings: Surroundings,
  ) {}

  of(caller: Caller, party?: Party): Instance {
    const key = keyOf(caller, party);
    const instance = this.#instances.get(key) ?? this.#create(key, caller, party);
    instance.party = party ?? instance.party;
    this.#instances.delete(key);
    this.#instances.set(key, instance);
    return instance;
  }

  wake(): void {
    for (const { supervisor } of this.#instances.values()) supervisor.wake();
  }

  rootsChanged(caller: Caller): void {
    for (const { era, connection } of this.#instances.get(keyOf(caller))?.supervisor.lines ?? []) {
      if (era === 'legacy') void connection.notify('notifications/roots/list_changed');
    }
  }

  async end(whose: (caller: Caller) => boolean): Promise<void> {
    for (const instance of this.#instances.values()) if (whose(instance.caller)) this.#dismiss(instance);
    await Promise.all(this.#leaving);
  }

  #dismiss({ key, supervisor, subscriptions, idle }: PrivateInstance): void {
    this.#instances.delete(key);
    idle.stop();
    subscriptions.ended = true;
    const leaving: Promise<void> = supervisor.stop().finally(() => this.#leaving.delete(leaving));
    this.#leaving.add(leaving);
  }

  #makeRoom(): void {
    const unused = [...this.#instances.values()].find(({ idle }) => !idle.inUse);
    if (unused) return this.#dismiss(unused);
    throw new Failure({
      code: 'over-limit',
      message: `It is busy for the limit of ${MOST_INSTANCES} callers.`,
      fix: 'Try again when one of their calls has ended.',
    });
  }

  #create(key: string, caller: Caller, party: Party | undefined): PrivateInstance {
    const { name, spec, surroundings } = this;
    if (this.#instances.size >= MOST_INSTANCES) this.#makeRoom();
    const log = (text: string) => surroundings.log(name, 'patchbay', `For ${caller.agent}: ${text}`);
    const subscriptions = new Subscriptions(() => {});
    const oneWindow = caller.window !== undefined;
    const roots = (oneWindow ? caller.capabilities.roots : party?.roots) && { listChanged: true };
    const instance: PrivateInstance = {
      key,
      caller,
      subscriptions,
      idle: new IdleTimer(spec.idleTimeoutMs ?? DEFAULT_IDLE_MS, () => {
        if (subscriptions.isEmpty) this.#dismiss(instance);
        else instance.idle.reset();
      }),
      supervisor: new Supervisor({
        name,
        spec,
        surroundings,
        subscriptions,
        sole: { capabilities: { ...SHARED_CAPABILITIES, roots }, oneWindow, party: () => instance.party },
        changed: (health) => log('problem' in health ? health.problem.message : health.state),
        // Agents get the lists of the shared instance, since a list may not depend on the connection.
        listed: () => false,
        remark: log,
      }),
    };
    return instance;
  }
}
