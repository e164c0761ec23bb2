import { useState } from 'react';
import { type Problem, problemOf } from '../../main/contract/problem.ts';

export interface Action<Args extends unknown[]> {
  run: (...args: Args) => Promise<void>;
  pending: boolean;
  /** Why the last run failed. */
  problem: Problem | null;
  clear: () => void;
}

/** Tracks work whose failure is shown in place, as a form's is. `useAttempt` shows it as a toast instead. */
export function useAction<Args extends unknown[]>(work: (...args: Args) => Promise<unknown>): Action<Args> {
  const [pending, setPending] = useState(false);
  const [problem, setProblem] = useState<Problem | null>(null);

  async function run(...args: Args) {
    setPending(true);
    setProblem(null);
    try {
      await work(...args);
    } catch (error) {
      setProblem(problemOf(error));
    } finally {
      setPending(false);
    }
  }

  return { run, pending, problem, clear: () => setProblem(null) };
}
