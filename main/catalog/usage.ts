import type { AgentUsage, Profile, ToolAccess, Usage } from '../contract/policy.ts';
import type { AgentInfo } from '../contract/tokens.ts';
import { arrayOf, parseJson, stringOf } from '../protocol/json.ts';
import { allowsServer, isDestructive, isListed, isReadOnly } from './access.ts';
import { type Catalog, styleOf } from './catalog.ts';
import type { Style } from './offer.ts';
import { toolCapOf } from './quirks.ts';

/** How a client reads `/mcp`. Most speak the legacy generation. */
export const styleFor = (client: string | null): Style => styleOf({ server: undefined, client, era: 'legacy' });

/** Models' tokenisers spend about one token on four bytes of such JSON, in English and Chinese alike. */
export const estimateTokens = (json: Buffer): number => Math.round(json.length / 4);

export function usageOf(catalog: Catalog, profile: Profile, client: string | null): Usage {
  const style = styleFor(client);
  const list = catalog.preview(profile, style).list('tools');
  const callable = catalog
    .offers()
    .filter(({ server }) => allowsServer(profile, server))
    .reduce((sum, offer) => sum + offer.section(style, profile).callable.size, 0);
  return { listed: arrayOf(parseJson(list.toString())).length, callable, tokens: estimateTokens(list) };
}

export function agentUsageOf(catalog: Catalog, { name, profile, client, connected }: AgentInfo): AgentUsage {
  const usage = usageOf(catalog, catalog.profile(profile), client);
  const cap = toolCapOf(client);
  return { ...usage, agent: name, client, connected, cap, overCap: cap !== null && usage.listed > cap };
}

/** Every tool, with what this profile's agents get of it. */
export function accessOf(catalog: Catalog, profile: Profile, client: string | null, only?: string): ToolAccess[] {
  const offers = catalog.offers().filter(({ server }) => only === undefined || server === only);
  return offers.flatMap((offer) =>
    offer.tools(styleFor(client), profile).map(({ name, exposedName, sent, hidden }) => ({
      server: offer.server,
      tool: name,
      exposedName,
      description: catalog.redactor.scrub(stringOf(sent.description) ?? ''),
      readOnly: isReadOnly(sent),
      destructive: isDestructive(sent),
      hidden,
      listed: !hidden && isListed(profile, offer.server, name),
    })),
  );
}
