import { hash, randomBytes } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { Failure } from '../contract/problem.ts';
import type { AgentInfo } from '../contract/tokens.ts';
import type { Collection, Store } from '../store/store.ts';
import { OpenRequests } from './open-requests.ts';

type SavedAgent = Omit<AgentInfo, 'name' | 'connected'> & { hash: string };

/** The holder of a token. */
export interface Agent extends SavedAgent {
  name: string;
  openStreams: number;
  requests: OpenRequests;
  revoked?: boolean;
}

interface TokenEvents {
  change: [];
  connected: [agent: Agent, client: string | null];
  reassigned: [];
  revoked: [agent: Agent];
}

const RECENT_MS = 5 * 60_000;
const SAVE_MS = 1000;

// A token is 256 random bits, so a fast hash is as good as a slow one.
const hashOf = (token: string): string => hash('sha256', token);
const isConnected = ({ openStreams, lastSeen }: Agent): boolean =>
  openStreams > 0 || Date.now() - (lastSeen ?? 0) < RECENT_MS;

export class Tokens extends EventEmitter<TokenEvents> {
  readonly #store: Store;
  readonly #saved: Collection<SavedAgent>;
  readonly #byHash = new Map<string, Agent>();
  readonly #unsaved = new Set<Agent>();
  #saveTimer: NodeJS.Timeout | undefined;
  #lapseTimer: NodeJS.Timeout | undefined;

  constructor(store: Store) {
    super();
    this.#store = store;
    this.#saved = store.collection('tokens');
    this.#load();
  }

  authenticate(token: string): Agent | undefined {
    const key = hashOf(token);
    // A command may have written the store itself while this gateway was starting.
    if (!this.#byHash.has(key)) this.#load();
    return this.#byHash.get(key);
  }

  list(): AgentInfo[] {
    return [...this.#byHash.values()]
      .sort((one, other) => one.createdAt - other.createdAt)
      .map((agent) => {
        const { name, profile, createdAt, client, lastSeen, calls } = agent;
        return { name, profile, createdAt, client, lastSeen, calls, connected: isConnected(agent) };
      });
  }

  create(name: string, profile?: string): string {
    const token = `pb_${randomBytes(32).toString('base64url')}`;
    this.#store.transaction(() => {
      if (this.#saved.get(name)) {
        throw new Failure({
          code: 'token-exists',
          message: `There is already a token named "${name}".`,
          fix: 'Choose another name, or revoke that one first.',
        });
      }
      this.#saved.put(name, {
        hash: hashOf(token),
        profile: profile ?? null,
        createdAt: Date.now(),
        client: null,
        lastSeen: null,
        calls: 0,
      });
    });
    this.#load();
    this.emit('change');
    return token;
  }

  assign(name: string, profile: string | null): void {
    const agent = this.#named(name);
    this.#write({ ...agent, profile });
    agent.profile = profile;
    this.emit('reassigned');
    this.emit('change');
  }

  revoke(name: string): void {
    this.#named(name);
    this.#saved.delete(name);
    this.#load();
    this.emit('change');
  }

  /** Notes a request. `greets` is true for the one with which a client opens. */
  seen(agent: Agent, client: string | null, greets: boolean): void {
    const arrives = greets || !isConnected(agent);
    agent.client = client ?? agent.client;
    agent.lastSeen = Date.now();
    if (arrives) this.emit('connected', agent, agent.client);
    this.#unsaved.add(agent);
    this.#saveTimer ??= setTimeout(() => this.save(), SAVE_MS).unref();
  }

  /** Stores the counts and times, which are kept off the path of a call. */
  save(): void {
    clearTimeout(this.#saveTimer);
    this.#saveTimer = undefined;
    if (this.#unsaved.size === 0) return;
    try {
      this.#store.transaction(() => {
        for (const agent of this.#unsaved) if (this.#saved.get(agent.name)?.hash === agent.hash) this.#write(agent);
      });
      this.#unsaved.clear();
    } catch {
      // On a full disk the counts wait for the next try, and calls go on.
    }
    clearTimeout(this.#lapseTimer);
    this.#lapseTimer = setTimeout(() => this.emit('change'), RECENT_MS).unref();
    this.emit('change');
  }

  #write({ name, hash, profile, createdAt, client, lastSeen, calls }: Agent): void {
    this.#saved.put(name, { hash, profile, createdAt, client, lastSeen, calls });
  }

  #named(name: string): Agent {
    this.#load();
    const agent = [...this.#byHash.values()].find((candidate) => candidate.name === name);
    if (agent) return agent;
    throw new Failure({
      code: 'unknown-token',
      message: `There is no token named "${name}".`,
      fix: 'See `patchbay token list`.',
    });
  }

  #load(): void {
    const saved = new Map(this.#saved.entries().map(([name, record]) => [record.hash, { ...record, name }]));
    for (const [key, agent] of this.#byHash) {
      if (saved.has(key)) continue;
      this.#byHash.delete(key);
      agent.revoked = true;
      this.emit('revoked', agent);
    }
    for (const [key, record] of saved) {
      if (!this.#byHash.has(key)) this.#byHash.set(key, { ...record, openStreams: 0, requests: new OpenRequests() });
    }
  }
}
