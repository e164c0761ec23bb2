import type { AppStatus } from '../../main/contract/apps.ts';
import { useAgents } from '../gateway/use-agents.ts';
import { type Snapshot, useSnapshot } from '../gateway/use-snapshot.ts';

/** The agent apps that Patchbay knows, installed or not. */
export function useApps(): Snapshot<AppStatus[]> {
  const agents = useAgents().value;
  // Every call changes an agent's count. Only a token's coming, going or first use is worth reading the files again.
  const outline = (all = agents) => all?.map(({ name, lastSeen }) => `${name} ${lastSeen === null}`).join();
  return useSnapshot(
    'app.list',
    {},
    {
      staleOn: (event) =>
        event.name === 'agents.changed'
          ? outline(event.data) !== outline()
          : ['apps.changed', 'settings.changed', 'config.changed'].includes(event.name),
    },
  );
}
