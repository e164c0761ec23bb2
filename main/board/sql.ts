import type { Database, Statement } from '../store/database.ts';

type Parameter = string | number | bigint | null;

/** Runs statements by their text, and prepares each only once. */
export class Sql {
  readonly #prepared = new Map<string, Statement>();

  constructor(readonly database: Database) {}

  all<Row>(text: string, ...parameters: Parameter[]): Row[] {
    return this.#statement(text).all(...parameters);
  }

  get<Row>(text: string, ...parameters: Parameter[]): Row | undefined {
    return this.all<Row>(text, ...parameters)[0];
  }

  /** The first column of each row. */
  column<Value>(text: string, ...parameters: Parameter[]): Value[] {
    return this.all<Record<string, Value>>(text, ...parameters).flatMap((row) => Object.values(row).slice(0, 1));
  }

  run(text: string, ...parameters: Parameter[]): void {
    this.#statement(text).run(...parameters);
  }

  #statement(text: string): Statement {
    const statement = this.#prepared.get(text) ?? this.database.prepare(text);
    this.#prepared.set(text, statement);
    return statement;
  }
}
