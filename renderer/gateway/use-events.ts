import { useEffect, useEffectEvent } from 'react';
import type { BridgeEvent } from './call.ts';

/** Hears every event while the component is mounted. The listener need not be stable. */
export function useEvents(listener: (event: BridgeEvent) => void): void {
  const hear = useEffectEvent(listener);
  useEffect(() => window.patchbay.subscribe((event) => hear(event)), []);
}
