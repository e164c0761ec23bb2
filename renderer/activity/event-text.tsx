import type { EventRow } from '../../main/contract/activity.ts';
import { STATES } from '../servers/state-label.tsx';

const LOOKS = new Map(Object.entries(STATES));

/** A change of state has that state's icon, so that a failure stands out. Its message starts with the state. */
export function EventText({ event, message }: EventRow) {
  const look = event === 'state' ? LOOKS.get(message.split(':')[0] ?? '') : undefined;
  return (
    <span className="inline muted" data-tone={look?.tone} title={message}>
      {look && <look.Icon className="toned" />}
      <span className="truncate">{message}</span>
    </span>
  );
}
