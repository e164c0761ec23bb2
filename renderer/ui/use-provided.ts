import { type Context, use } from 'react';

/** Reads a context that the shell always provides. */
export function useProvided<Value>(context: Context<Value | null>): Value {
  const value = use(context);
  if (value === null) throw new Error('This component must be rendered inside the shell.');
  return value;
}
