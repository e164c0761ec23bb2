import { call } from '../gateway/call.ts';
import { ActionButton } from '../ui/action-button.tsx';
import { Notice } from '../ui/notice.tsx';
import { useToast } from '../ui/toast.tsx';
import { useApps } from './use-apps.ts';

/** The offer to update every connected agent at once, as after a change of port. */
export function StaleApps({ atLeast = 1 }: { atLeast?: number }) {
  const toast = useToast();
  const stale = useApps().value?.filter((app) => app.stale) ?? [];
  if (stale.length < atLeast) return null;

  async function updateAll() {
    const updates = await call('app.updateAll', {});
    const updated = updates.filter(({ problem }) => !problem).map(({ title }) => title);
    if (updated.length > 0)
      toast({ title: `Updated ${updated.join(', ')}`, detail: 'A running agent needs a restart.' });
    for (const { title, problem } of updates) {
      if (problem) toast({ title: `${title}: ${problem.message}`, detail: problem.fix, failed: true });
    }
    if (updates.length === 0)
      toast({ title: 'These need a closer look', detail: 'Use Fix on each agent.', failed: true });
  }

  return (
    <Notice
      tone="warning"
      title={`Out of date: ${stale.map(({ title }) => title).join(', ')}`}
      action={<ActionButton action={updateAll}>Update agents</ActionButton>}
    >
      An agent cannot reach Patchbay until the entry in its config is updated.
    </Notice>
  );
}
