import type { z } from 'zod';

interface Call<Input extends z.ZodType = z.ZodType, Output = unknown> {
  input: Input;
  /** Never set: it only carries the type of the answer. */
  output?: Output;
}

export type CallTable = Record<string, Call>;

/** Declares a call: `returns<Answer>().given(schema)`. */
export const returns = <Output = null>() => ({
  given: <Input extends z.ZodType>(input: Input): Call<Input, Output> => ({ input }),
});

export type InputOf<Entry extends Call> = z.input<Entry['input']>;
export type OutputOf<Entry> = Entry extends Call<z.ZodType, infer Output> ? Output : never;

// biome-ignore lint/suspicious/noConfusingVoidType: a handler with nothing to say may simply end
type Answer<Output> = [Output] extends [null] ? void | null : Output;

/** One function for each call of a table. An expected failure is thrown as a Failure. */
export type Handlers<Table extends CallTable> = {
  [Name in keyof Table]: (
    input: z.output<Table[Name]['input']>,
  ) => Answer<OutputOf<Table[Name]>> | Promise<Answer<OutputOf<Table[Name]>>>;
};
