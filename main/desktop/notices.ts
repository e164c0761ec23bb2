import type { Control } from '../contract/control.ts';
import type { Overview } from '../contract/servers.ts';
import { serverKey, type Trouble, troublesOf } from './troubles.ts';

/** Long enough for a server to restart or a network to return. */
const HEALING_MS = 30_000;
/** Long enough for a file that is saved in mid-edit, or a secret that is set just after its server. */
const SETTLING_MS = 4000;
/** Troubles with one cause arrive close together, and share a notice. */
const GATHERING_MS = 1000;

export interface Notice {
  title: string;
  body: string;
  /** Where a click leads. */
  route: string;
}

/** Decides what is worth interrupting the user for. */
export function watchForNotices(control: Pick<Control, 'subscribe'>, notify: (notice: Notice) => void): void {
  const followTroubles = troubleNotices(notify);
  control.subscribe((event) => {
    if (event.name === 'gateway.changed') followTroubles(event.data);
  });
}

/** One notice for each spell of trouble, however many attempts and reasons it goes through, and none if it ends soon. */
function troubleNotices(notify: (notice: Notice) => void): (overview: Overview) => void {
  const spells = new Map<string, { trouble: Trouble; dueAt: number; told: boolean }>();
  let timer: NodeJS.Timeout | undefined;

  function schedule(): void {
    clearTimeout(timer);
    const next = Math.min(...[...spells.values()].filter(({ told }) => !told).map(({ dueAt }) => dueAt));
    if (Number.isFinite(next)) timer = setTimeout(tell, next + GATHERING_MS - Date.now());
  }

  function tell(): void {
    const due = [...spells.values()].filter(({ told, dueAt }) => !told && dueAt <= Date.now());
    for (const spell of due) spell.told = true;
    const [first, ...others] = due.map(({ trouble }) => trouble);
    if (first) notify(noticeOf(first, others));
    schedule();
  }

  return (overview) => {
    const troubles = troublesOf(overview);
    const connecting = overview.servers.filter(({ health }) => health.state === 'connecting');
    const unhealed = new Set([...troubles.map(({ key }) => key), ...connecting.map(({ name }) => serverKey(name))]);
    for (const key of spells.keys()) if (!unhealed.has(key)) spells.delete(key);

    for (const trouble of troubles) {
      const dueAt = Date.now() + (trouble.server?.health.state === 'retrying' ? HEALING_MS : SETTLING_MS);
      const spell = spells.get(trouble.key) ?? { dueAt, told: false };
      spells.set(trouble.key, { trouble, dueAt: Math.min(spell.dueAt, dueAt), told: spell.told });
    }
    schedule();
  };
}

function noticeOf(first: Trouble, others: Trouble[]): Notice {
  if (others.length === 0) {
    return { title: first.title, body: `${first.problem.message} ${first.problem.fix}`, route: first.route };
  }
  const titles = [first, ...others].map(({ title }) => title);
  const rest = titles.length > 3 ? [`and ${titles.length - 3} more`] : [];
  return {
    title: `Patchbay has ${titles.length} problems`,
    body: [...titles.slice(0, 3), ...rest].join('\n'),
    route: '/servers',
  };
}
