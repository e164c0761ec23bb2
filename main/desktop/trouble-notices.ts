import type { Overview } from '../contract/servers.ts';
import { serverKey, type Trouble, troublesOf } from './troubles.ts';

/** Long enough for a server to restart or a network to return. */
const HEALING_MS = 30_000;
/** Long enough for a file that is saved in mid-edit, or a secret that is set just after its server. */
const SETTLING_MS = 3000;

interface Spell {
  trouble: Trouble;
  dueAt: number;
  timer: NodeJS.Timeout;
}

/** Tells once of each spell of trouble, however many attempts and reasons it goes through, and not if it ends soon. */
export function followTroubles(tell: (trouble: Trouble) => void): (overview: Overview) => void {
  const spells = new Map<string, Spell>();

  return (overview) => {
    const troubles = troublesOf(overview);
    const connecting = overview.servers.filter(({ health }) => health.state === 'connecting');
    const unhealed = new Set([...troubles.map(({ key }) => key), ...connecting.map(({ name }) => serverKey(name))]);
    for (const [key, { timer }] of spells) {
      if (unhealed.has(key)) continue;
      clearTimeout(timer);
      spells.delete(key);
    }

    for (const trouble of troubles) {
      const wait = trouble.server?.health.state === 'retrying' ? HEALING_MS : SETTLING_MS;
      const dueAt = Date.now() + wait;
      const known = spells.get(trouble.key);
      if (known && known.dueAt <= dueAt) {
        known.trouble = trouble;
        continue;
      }
      clearTimeout(known?.timer);
      const spell: Spell = { trouble, dueAt, timer: setTimeout(() => tell(spell.trouble), wait) };
      spells.set(trouble.key, spell);
    }
  };
}
