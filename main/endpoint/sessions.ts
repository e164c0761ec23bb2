import type { Router } from '../router/router.ts';
import { Session } from './session.ts';
import type { Greeting, SessionIds } from './session-ids.ts';
import type { Agent } from './tokens.ts';

/** Forgetting a session loses only its log level and subscriptions, since its id brings it back. */
const MOST_KEPT = 2000;
const MOST_ENDED = 10_000;

/** The legacy sessions in memory. */
export class Sessions {
  readonly #byId = new Map<string, Session>();
  readonly #ended = new Set<string>();

  constructor(
    readonly router: Router,
    readonly ids: SessionIds,
  ) {}

  get all(): Iterable<Session> {
    return this.#byId.values();
  }

  open(agent: Agent, server: string | undefined, greeting: Greeting): { id: string; session: Session } {
    const id = this.ids.issue(agent, greeting);
    return { id, session: this.#keep(`${server ?? ''}/${id}`, new Session(this.router, agent, server, greeting)) };
  }

  /** Undefined for an id that was not issued to this token, or was ended. */
  find(agent: Agent, server: string | undefined, id: string | undefined): Session | undefined {
    const key = id === undefined ? `${server ?? ''}#${agent.hash}` : `${server ?? ''}/${id}`;
    const session = this.#byId.get(key) ?? this.#revive(key, agent, server, id);
    if (session?.agent !== agent) return undefined;
    session.usedAt = Date.now();
    return session;
  }

  end(which: (session: Session) => boolean, reason: string): void {
    for (const [key, session] of this.#byId) {
      if (!which(session)) continue;
      this.#byId.delete(key);
      session.close(reason);
      const window = session.greeting?.window;
      if (window === undefined) continue;
      this.#ended.add(window);
      this.router.directory.release((caller) => caller.window === window);
    }
    for (const oldest of this.#ended) {
      if (this.#ended.size <= MOST_ENDED) break;
      this.#ended.delete(oldest);
    }
  }

  #revive(key: string, agent: Agent, server: string | undefined, id: string | undefined): Session | undefined {
    const greeting = id === undefined ? undefined : this.ids.read(agent, id);
    if (id !== undefined && (!greeting || this.#ended.has(greeting.window))) return undefined;
    const session = new Session(this.router, agent, server, greeting);
    if (greeting) session.follower.doubt('tools');
    return this.#keep(key, session);
  }

  #keep(key: string, session: Session): Session {
    if (this.#byId.size >= MOST_KEPT) {
      const idle = [...this.#byId]
        .filter(([, kept]) => kept.isIdle)
        .sort(([, one], [, other]) => one.usedAt - other.usedAt);
      for (const [oldKey, old] of idle.slice(0, MOST_KEPT / 4)) {
        this.#byId.delete(oldKey);
        old.follower.close();
      }
    }
    this.#byId.set(key, session);
    return session;
  }
}
