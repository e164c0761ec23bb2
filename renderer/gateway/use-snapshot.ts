import { useCallback, useEffect, useEffectEvent, useRef, useState } from 'react';
import { type Problem, problemOf } from '../../main/contract/problem.ts';
import { type BridgeEvent, type CallName, call, type Input, type Output } from './call.ts';
import { useEvents } from './use-events.ts';

/** An answer is worked out on the thread that relays calls, so each is followed by a rest of four times its length. */
const MAX_REST_MS = 1000;

interface Following<Value> {
  /** The events that make the answer stale, by name or by a test. */
  staleOn?: readonly BridgeEvent['name'][] | ((event: BridgeEvent) => boolean);
  /** Gives the new value when an event carries it, and otherwise nothing. */
  carriedBy?: (event: BridgeEvent) => Value | undefined;
}

export interface Snapshot<Value> {
  /** Undefined until the first answer. After a change of input it is the earlier answer, while `loading`. */
  value: Value | undefined;
  problem: Problem | null;
  loading: boolean;
  refresh: () => void;
}

/**
 * Asks once, then follows events. A burst of events costs one call in flight and one after it. With a null input there
 * is nothing to ask yet.
 */
export function useSnapshot<Name extends CallName>(
  name: Name,
  input: Input<Name> | null,
  { staleOn = [], carriedBy }: Following<Output<Name>> = {},
): Snapshot<Output<Name>> {
  const question = JSON.stringify([name, input]);
  const [answer, setAnswer] = useState<{ question?: string; value?: Output<Name>; problem?: Problem }>({});
  const ask = useEffectEvent(() => (input === null ? undefined : call(name, input)));
  const reload = useRef(() => {});

  useEffect(() => {
    let wanted = true;
    let asking = false;
    let stale = false;
    reload.current = async () => {
      stale = true;
      if (asking) return;
      asking = true;
      while (stale && wanted) {
        stale = false;
        const start = performance.now();
        try {
          const value = await ask();
          if (wanted) setAnswer({ question, value });
        } catch (error) {
          if (wanted) setAnswer(({ value }) => ({ question, value, problem: problemOf(error) }));
        }
        await new Promise((resolve) => setTimeout(resolve, Math.min(4 * (performance.now() - start), MAX_REST_MS)));
      }
      asking = false;
    };
    reload.current();
    return () => {
      wanted = false;
    };
  }, [question]);

  useEvents((event) => {
    const value = carriedBy?.(event);
    const stale = typeof staleOn === 'function' ? staleOn(event) : staleOn.includes(event.name);
    if (value !== undefined) setAnswer({ question, value });
    else if (stale || event.name === 'desktop.reconnected') reload.current();
  });

  const refresh = useCallback(() => reload.current(), []);
  return { value: answer.value, problem: answer.problem ?? null, loading: answer.question !== question, refresh };
}
