import { EventEmitter } from 'node:events';
import type { Profile, ServerPolicy } from '../contract/policy.ts';
import { BOARD } from '../contract/product.ts';
import type { JsonObject } from '../protocol/json.ts';
import type { Listing } from '../protocol/listing.ts';
import type { Redactor } from '../secrets/redactor.ts';
import type { Collection, Store } from '../store/store.ts';
import { allowsServer, EVERYTHING, NOTHING } from './access.ts';
import { entriesOf } from './entries.ts';
import { cached } from './lazy.ts';
import { mergedView } from './merged-view.ts';
import { prefixesOf, prefixIn } from './names.ts';
import { Offer, type Style } from './offer.ts';
import { Pins } from './pins.ts';
import { quirksOf } from './quirks.ts';
import type { UriMemory } from './resource-map.ts';
import { emptyView, serverView } from './server-view.ts';
import type { Audience, View } from './view.ts';

const MOST_CLIENTS = 256;

export function styleOf({ server, client, era }: Omit<Audience, 'profile'>): Style {
  const merged = server === undefined;
  const quirks = quirksOf(client);
  return { merged, era, quirks, key: merged ? `${era} ${Object.values(quirks)}` : era };
}

const asksAlike = (a: Audience, b: Audience): boolean =>
  a.server === b.server && a.profile === b.profile && a.era === b.era;

/** What agents see and may call: every server's lists, under the user's profiles, switches and pins. */
export class Catalog extends EventEmitter<{ change: [] }> {
  /** For definitions on their way to the disk or the window. Agents get them untouched. */
  readonly redactor: Redactor;
  readonly #board: () => Listing;
  readonly #pins: Pins;
  readonly #savedProfiles: Collection<Profile>;
  readonly #policies: Collection<ServerPolicy>;
  readonly #profiles: Map<string, Profile>;
  readonly #offers = new Map<string, Offer>();
  /** By server (undefined for `/mcp`), then by style and profile. */
  readonly #views = new Map<string | undefined, Map<string, View>>();
  readonly #lastViews = new Map<string | null, { audience: Audience; view: View }>();
  readonly #memories = new Map<string, UriMemory>();

  constructor({ store, board, redactor }: { store: Store; board: () => Listing; redactor: Redactor }) {
    super();
    this.redactor = redactor;
    this.#board = board;
    this.#pins = new Pins(store.collection('pins'), redactor);
    this.#savedProfiles = store.collection('profiles');
    this.#policies = store.collection('server-policies');
    this.#profiles = new Map(this.#savedProfiles.entries());
  }

  /** Sets what a server offers, or with undefined takes it out of the lists. Its pins and policy stay. */
  put(server: string, listing: Listing | undefined): void {
    if (listing !== this.#offers.get(server)?.source.listing) this.#refresh(server, listing);
  }

  view(audience: Audience): View {
    // Every call asks, and a client mostly asks as it did before.
    const last = this.#lastViews.get(audience.client);
    if (last && asksAlike(last.audience, audience)) return last.view;
    if (this.#lastViews.size >= MOST_CLIENTS) this.#lastViews.clear();
    const view = this.#viewFor(audience);
    this.#lastViews.set(audience.client, { audience, view });
    return view;
  }

  #viewFor(audience: Audience): View {
    const { server } = audience;
    const profile = this.profile(audience.profile);
    const offer = server === undefined ? undefined : this.offer(server);
    if (server !== undefined && !(offer && allowsServer(profile, server))) return emptyView();
    const style = styleOf(audience);
    const views = cached(this.#views, server, () => new Map());
    // EVERYTHING and NOTHING both have an empty name.
    const key = `${style.key}/${profile === NOTHING}/${profile.name}`;
    return cached(views, key, () => {
      if (offer) return serverView(offer, style, profile);
      const memory = cached(this.#memories, profile.name, () => new Map());
      return mergedView(this.offersFor(profile), style, profile, memory);
    });
  }

  allows(profile: string | null, server: string): boolean {
    return allowsServer(this.profile(profile), server);
  }

  /** Which of these servers could own a name on `/mcp`, whether or not they have listed yet. */
  serverOf(exposedName: string, servers: Iterable<string>): string[] {
    const prefix = prefixIn(exposedName);
    return [...servers].filter((server) => prefixesOf(server).includes(prefix));
  }

  offer(server: string): Offer | undefined {
    if (server !== BOARD) return this.#offers.get(server);
    return cached(this.#offers, BOARD, () => this.#offerOf(BOARD, this.#board()));
  }

  /** The board, then the servers by name. */
  offers(): Offer[] {
    const servers = [...this.#offers.keys()].filter((server) => server !== BOARD).sort();
    return [BOARD, ...servers].flatMap((server) => this.offer(server) ?? []);
  }

  offersFor(profile: Profile): Offer[] {
    return this.offers().filter(({ server }) => allowsServer(profile, server));
  }

  hasProfile(name: string): boolean {
    return this.#profiles.has(name);
  }

  /** The profile that a token with this profile name is held to. */
  profile(name: string | null): Profile {
    return name === null ? EVERYTHING : (this.#profiles.get(name) ?? NOTHING);
  }

  profiles(): Profile[] {
    return [...this.#profiles.values()].sort((a, b) => a.name.localeCompare(b.name));
  }

  /** Saves a profile, or with undefined deletes it. */
  setProfile(name: string, profile: Profile | undefined): void {
    if (profile) {
      this.#savedProfiles.put(name, profile);
      this.#profiles.set(name, profile);
    } else {
      this.#savedProfiles.delete(name);
      this.#profiles.delete(name);
      this.#memories.delete(name);
    }
    this.#views.clear();
    this.#lastViews.clear();
    this.emit('change');
  }

  policy(server: string): ServerPolicy {
    return this.#policies.get(server) ?? { off: [], descriptions: [], holdAll: false };
  }

  policies(): (ServerPolicy & { server: string })[] {
    return this.#policies.entries().map(([server, policy]) => ({ server, ...policy }));
  }

  setPolicy(server: string, changes: Partial<ServerPolicy>): void {
    this.#policies.put(server, { ...this.policy(server), ...changes });
    this.#refresh(server, this.#offers.get(server)?.source.listing);
  }

  /** Pins these tools as the server now defines them. */
  accept(server: string, tools: readonly string[]): void {
    const source = this.#offers.get(server)?.source;
    const accepted = source?.drifts.filter(({ tool }) => tools.includes(tool)) ?? [];
    this.#pins.accept(server, accepted);
    this.#refresh(server, source?.listing);
  }

  #refresh(server: string, listing: Listing | undefined): void {
    if (listing) this.#offers.set(server, this.#offerOf(server, listing));
    else this.#offers.delete(server);
    this.#views.delete(server);
    this.#views.delete(undefined);
    this.#lastViews.clear();
    this.emit('change');
  }

  #offerOf(server: string, listing: Listing): Offer {
    const policy = this.policy(server);
    const tools = entriesOf(listing, 'tools');
    if (server === BOARD) return new Offer(server, { listing, tools, policy, drifts: [] });
    const { drifts, order } = this.#pins.compare(server, tools.named, policy.holdAll);
    // The pins' order holds still even if the server shuffles its list, which would spoil the model's prompt cache.
    const named = new Map<string, JsonObject>();
    for (const name of [...order, ...tools.named.keys()]) {
      const tool = tools.named.get(name);
      if (tool) named.set(name, tool);
    }
    return new Offer(server, { listing, tools: { ...tools, named }, policy, drifts });
  }
}
