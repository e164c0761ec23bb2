import type { InputOf, OutputOf } from '../contract/call.ts';
import type { Control, calls } from '../contract/control.ts';

type Calls = typeof calls;

/** What a command gets to work with. The gateway is reached on first use, and let go when the command ends. */
export interface Session {
  /** Calls the running gateway, or the same stores when none runs. A problem is thrown as a Failure. */
  call<Name extends keyof Calls>(name: Name, input: InputOf<Calls[Name]>): Promise<OutputOf<Calls[Name]>>;
  /** The running gateway, for commands that follow events or make no sense without one. Fails when none runs. */
  running(): Promise<Control>;
}
