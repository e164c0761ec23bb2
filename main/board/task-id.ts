import { numberOf } from '../protocol/json.ts';
import { type Field, mustBe } from './fields.ts';

/** Numbers run across the whole board, so an id outlives a project's name. */
export const idOf = (number: number): string => `T-${number}`;

/** Takes an id as people say it: T-42, t42, #42 or 42. */
export const taskNumber: Field<number> = {
  schema: { type: 'string' },
  read(value, path) {
    const written = typeof value === 'string' ? value.trim() : String(numberOf(value));
    const digits = /^(?:t-?|#)?([1-9]\d{0,8})$/i.exec(written)?.[1];
    if (!digits) throw mustBe(path, 'a task id from task_search, such as "T-42"', value);
    return Number(digits);
  },
};
