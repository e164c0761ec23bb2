import type { Task } from '../contract/board-task.ts';
import { Failure } from '../contract/problem.ts';

type Code =
  | 'INVALID_INPUT'
  | 'LIMIT_EXCEEDED'
  | 'NOT_FOUND'
  | 'STALE_WRITE'
  | 'ALREADY_CLAIMED'
  | 'NOT_READY'
  | 'NO_READY_TASK'
  | 'NOT_CLAIMED'
  | 'DEPENDENCY_CYCLE'
  | 'KEY_REUSED';

/** The board said no, and changed nothing. The message itself says how to get it right. */
export class Refusal extends Failure {
  constructor(
    code: Code,
    message: string,
    readonly task?: Task,
  ) {
    super({ code, message, fix: '' });
  }
}

/** A caller's value as a message shows it: short, and with nothing unprintable. */
export function quoted(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}…` : value);
  if (Array.isArray(value)) return 'a list';
  const text = JSON.stringify(value);
  return text.startsWith('{') ? 'an object' : text;
}
