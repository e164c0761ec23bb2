import type { Overview, ServerStatus } from '../contract/servers.ts';
import type { Upstream } from '../upstream/upstream.ts';
import type { Parts } from './parts.ts';

export function statusOf({ activity }: Parts, { plan, health, since, listing, supervisor }: Upstream): ServerStatus {
  const { name, description, target, file, line, linked } = plan;
  // An entry that leaves its transport open shows the one that was found.
  const transport = supervisor?.lines[0]?.connection.transport.kind ?? plan.transport;
  const tools = listing?.tools.length ?? 0;
  return {
    name,
    description,
    transport,
    target,
    file,
    line,
    linked,
    health,
    since,
    tools,
    latencies: activity.latencies(name),
  };
}

export function overviewOf(parts: Parts): Overview {
  const { listener, options, configuration, fleet } = parts;
  return {
    url: listener.url,
    problem: listener.problem,
    home: options.home,
    configFile: configuration.file,
    diagnostics: configuration.diagnostics,
    servers: fleet.all.map((upstream) => statusOf(parts, upstream)),
  };
}
