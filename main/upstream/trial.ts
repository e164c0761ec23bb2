import type { ServerSpec } from '../config/server-plan.ts';
import { Failure } from '../contract/problem.ts';
import { stringOf } from '../protocol/json.ts';
import type { Listing } from '../protocol/listing.ts';
import { Subscriptions } from './subscriptions.ts';
import { Supervisor } from './supervisor.ts';
import type { Surroundings } from './surroundings.ts';

export function softwareOf(listing: Listing | undefined): string | null {
  const { title, name, version } = listing?.serverInfo ?? {};
  return [stringOf(title) ?? stringOf(name), stringOf(version)].filter(Boolean).join(' ').slice(0, 200) || null;
}

/** Connects once and lets go again, to try an entry before it is saved. */
export async function tryServer(name: string, spec: ServerSpec, surroundings: Surroundings) {
  let listing: Listing | undefined;
  const supervisor = new Supervisor({
    name,
    spec,
    surroundings,
    subscriptions: new Subscriptions(() => {}),
    changed() {},
    remark() {},
    listed(offered) {
      listing = offered;
      return false;
    },
  });
  await supervisor.start();
  const { health } = supervisor;
  await supervisor.stop();
  if ('problem' in health) throw new Failure(health.problem);
  return { tools: listing?.tools.length ?? 0, software: softwareOf(listing) };
}
