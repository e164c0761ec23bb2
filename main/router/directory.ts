import type { Catalog } from '../catalog/catalog.ts';
import type { View } from '../catalog/view.ts';
import { BOARD } from '../contract/product.ts';
import type { Caller } from '../protocol/caller.ts';
import { type JsonObject, objectOf } from '../protocol/json.ts';
import { ERROR, RpcError } from '../protocol/messages.ts';
import { atMost } from '../protocol/patience.ts';
import type { Fleet } from '../upstream/fleet.ts';
import type { Upstream } from '../upstream/upstream.ts';
import { withoutTasks } from './translate.ts';

/** Who is looking, and at which path. */
export interface Scope {
  readonly caller: Caller;
  readonly server: string | undefined;
}

/** Codex waits about a second for a list. Late servers are announced when they arrive. */
const LIST_PATIENCE_MS = 700;
/** On a server's own path there is nothing else to show meanwhile. */
const SOLE_PATIENCE_MS = 10_000;
/** A server that has been starting for this long holds up no more lists. */
const FRESH_START_MS = 5000;
/** Some servers change their lists without a word, so an agent's request has older ones read again. */
const STALE_MS = 60_000;

const EVERYTHING: JsonObject = { tools: {}, prompts: {}, resources: { subscribe: true }, completions: {}, logging: {} };

/** Finds what a caller may use, waiting for servers that are about to list it. */
export class Directory {
  readonly #fleet: Fleet;
  readonly #catalog: Catalog;
  /** Set until the configuration has been read for the first time. */
  #loading: Promise<void> | undefined;

  constructor(fleet: Fleet, catalog: Catalog) {
    this.#fleet = fleet;
    this.#catalog = catalog;
  }

  /** Until this settles, a server that is missing may yet turn up. */
  expect(loaded: Promise<unknown>): void {
    const done = () => {
      this.#loading = undefined;
    };
    this.#loading = loaded.then(done, done);
  }

  view({ caller, server }: Scope): View {
    return this.#catalog.view({ server, profile: caller.profile, client: caller.client, era: caller.era });
  }

  allows(caller: Caller, server: string): boolean {
    return this.#catalog.allows(caller.profile, server);
  }

  /** Whether `/mcp/SERVER` exists for this profile. */
  serves(profile: string | null, server: string): boolean {
    const known = server === BOARD || this.#loading !== undefined || this.#fleet.find(server) !== undefined;
    return known && this.#catalog.allows(profile, server);
  }

  upstream(server: string): Upstream {
    const upstream = this.#fleet.find(server);
    if (!upstream) throw new RpcError(ERROR.invalidParams, `Unknown server: ${server}`);
    return upstream;
  }

  /** The view, after a short wait for lists that are on their way. */
  async settledView(scope: Scope): Promise<View> {
    const isSole = scope.server !== undefined;
    const until = Date.now() + (isSole ? SOLE_PATIENCE_MS : LIST_PATIENCE_MS);
    if (this.#loading) await atMost(until - Date.now(), [this.#loading]);
    const waits = this.#visible(scope).flatMap(({ supervisor, listing, health, since }) => {
      const isFirstList = !listing && health.state === 'connecting' && (isSole || Date.now() - since < FRESH_START_MS);
      const settling = isFirstList || health.state === 'ready' ? supervisor?.settling : undefined;
      supervisor?.refresh(STALE_MS);
      return settling ? [isFirstList ? settling : atMost(LIST_PATIENCE_MS, [settling])] : [];
    });
    if (waits.length > 0) await atMost(until - Date.now(), waits);
    return this.view(scope);
  }

  /** What to tell a caller in `initialize` or `server/discover`. */
  async describe(scope: Scope): Promise<{ capabilities: JsonObject; instructions: string | undefined }> {
    const { server } = scope;
    const { instructions } = server === undefined ? this.view(scope) : await this.settledView(scope);
    const own = server === BOARD ? {} : server && this.#fleet.find(server)?.listing?.capabilities;
    const capabilities = withoutTasks({ tools: {}, ...(own || EVERYTHING) });
    // Any list can change here, as when the user switches a server off.
    for (const name of ['tools', 'prompts', 'resources']) {
      if (capabilities[name]) capabilities[name] = { ...objectOf(capabilities[name]), listChanged: true };
    }
    return { capabilities, instructions };
  }

  /**
   * Looks again for something that the view lacked, once the servers that could offer it have listed.
   * `exposedName` narrows those on `/mcp`.
   */
  async lookAgain<Found>(
    scope: Scope,
    find: (view: View) => Found | undefined,
    exposedName?: string,
  ): Promise<Found | undefined> {
    if (this.#loading) await this.#loading;
    if (scope.server === undefined && exposedName === undefined) return find(await this.settledView(scope));
    const owners = this.ownersOf(scope, exposedName);
    await Promise.all(
      owners.map(async ({ supervisor, listing }) => {
        if (!listing) await Promise.resolve(supervisor?.line('legacy')).catch(() => {});
        supervisor?.refresh(1000);
        await (listing ? atMost(SOLE_PATIENCE_MS, [supervisor?.settling]) : supervisor?.settling);
      }),
    );
    return find(this.view(scope));
  }

  ownersOf(scope: Scope, exposedName: string | undefined): Upstream[] {
    const visible = this.#visible(scope);
    if (scope.server !== undefined || exposedName === undefined) return visible;
    const names = this.#catalog.serverOf(
      exposedName,
      visible.map(({ name }) => name),
    );
    return visible.filter(({ name }) => names.includes(name));
  }

  rootsChanged(caller: Caller): void {
    for (const upstream of this.#fleet.all) upstream.rootsChanged(caller);
  }

  /** Ends the processes that run for callers that have gone. */
  release(whose: (caller: Caller) => boolean): void {
    for (const upstream of this.#fleet.all) upstream.release(whose);
  }

  #visible({ caller, server }: Scope): Upstream[] {
    return this.#fleet.all.filter(({ name }) => (server ?? name) === name && this.allows(caller, name));
  }
}
