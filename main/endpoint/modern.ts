import { limits } from '../contract/limits.ts';
import { BRIDGE_HEADER } from '../contract/product.ts';
import type { Caller } from '../protocol/caller.ts';
import { InFlight } from '../protocol/in-flight.ts';
import { type JsonObject, objectOf, stringifyJson, stringOf } from '../protocol/json.ts';
import { ERROR, RpcError } from '../protocol/messages.ts';
import { META, MODERN_REVISION } from '../protocol/revisions.ts';
import { type ResultText, type Router, UNCACHED } from '../router/router.ts';
import { AgentRequest, type Incoming, type Setting } from './agent-request.ts';
import { envelopeFault } from './envelope.ts';
import { EventStream } from './event-stream.ts';
import { Listen } from './listen.ts';
import { refuse } from './reply.ts';
import { labelOf } from './session-ids.ts';
import type { Agent, Tokens } from './tokens.ts';
import { headerOf, replyTo, requestIn, type Visit } from './visit.ts';

/** All that is known of a modern caller comes with its request. */
class StatelessSetting implements Setting {
  readonly agent: Agent;
  readonly server: string | undefined;
  readonly logLevel: string | undefined;
  readonly headers: Setting['headers'];
  readonly #caller: Caller;

  constructor(visit: Visit, params: JsonObject) {
    const { agent, server } = visit;
    const meta = objectOf(params._meta);
    const bridge = headerOf(visit, BRIDGE_HEADER);
    this.agent = agent;
    this.server = server;
    this.logLevel = stringOf(meta[META.logLevel]);
    // What came over stdio had no headers to check.
    this.headers = bridge ? undefined : visit.request.headers;
    this.#caller = {
      agent: agent.name,
      profile: agent.profile,
      window: bridge && `${agent.name}/${bridge}`,
      client: labelOf(meta[META.clientInfo]) ?? agent.client,
      era: 'modern',
      capabilities: objectOf(meta[META.clientCapabilities]),
    };
  }

  get caller(): Caller {
    this.#caller.profile = this.agent.profile;
    return this.#caller;
  }
}

/** Serves the stateless generation. */
export class ModernFront {
  readonly #requests = new InFlight<AgentRequest>();
  readonly #listens = new Set<Listen>();

  constructor(
    readonly router: Router,
    readonly tokens: Tokens,
  ) {}

  post(visit: Visit, message: JsonObject, text: string): void {
    const { response, agent } = visit;
    const incoming = requestIn(message, text);
    if (!incoming) return void response.writeHead(202, { 'content-length': 0 }).end();
    const setting = new StatelessSetting(visit, incoming.params);
    const fault = envelopeFault(visit, incoming, setting.headers !== undefined);
    if (fault) return refuse(response, 400, fault, incoming.id);
    this.tokens.seen(agent, setting.caller.client, incoming.method === 'server/discover');
    if (incoming.method === 'subscriptions/listen') return this.#listen(visit, setting, incoming);

    const request = new AgentRequest(incoming, setting, replyTo(visit, setting.caller.client));
    this.#requests.set(request, request);
    response.on('close', () => request.cancel());
    void request.serve(this.#answer, () => this.#requests.delete(request));
  }

  /** A bridge says when its agent has gone, so that processes of its own can end. */
  goodbye({ agent }: Visit, bridge: string): void {
    this.router.directory.release(({ window }) => window === `${agent.name}/${bridge}`);
  }

  announceChanges(): void {
    for (const listen of this.#listens) listen.announceChanges();
  }

  end(whose: (agent: Agent) => boolean, reason: string, forGood: boolean): void {
    for (const request of this.#requests.all) if (whose(request.agent)) request.cancel(reason);
    for (const listen of this.#listens) {
      if (!whose(listen.setting.agent)) continue;
      if (forGood) listen.complete();
      else listen.stream.end();
    }
  }

  #listen({ response, agent }: Visit, setting: Setting, incoming: Incoming): void {
    if (agent.openStreams >= limits.callsPerToken) {
      const error = new RpcError(
        ERROR.gateway,
        `This token is over the limit of ${limits.callsPerToken} open streams.`,
      );
      return refuse(response, 429, error, incoming.id);
    }
    const listen = new Listen(this.router.directory, setting, incoming, new EventStream(response));
    this.#listens.add(listen);
    agent.openStreams++;
    listen.stream.onClose(() => {
      this.#listens.delete(listen);
      agent.openStreams--;
    });
    void listen.acknowledge();
  }

  readonly #answer = (request: AgentRequest): Promise<ResultText> => {
    if (request.method !== 'server/discover') return this.router.handle(request);
    return this.router.directory
      .describe(request)
      .then((description) => stringifyJson({ supportedVersions: [MODERN_REVISION], ...description, ...UNCACHED }));
  };
}
