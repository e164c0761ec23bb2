import { Failure } from '../contract/problem.ts';

export const SECRET_BYTES = 64 * 1024;
export const SECRET_NAME_RULE = 'Use letters, digits and _, and do not start with a digit.';

export const isSecretName = (name: string): boolean => /^[A-Za-z_]\w*$/.test(name);

const invalid = (message: string, fix: string) => new Failure({ code: 'invalid-secret', message, fix });

export const secretTooLarge = () =>
  invalid(`The value is larger than the limit of ${SECRET_BYTES / 1024} KiB.`, 'Give the server a file instead.');

export function requireStorable(name: string, value: string): void {
  if (!isSecretName(name)) throw invalid('That is not a name for a secret.', SECRET_NAME_RULE);
  if (Buffer.byteLength(value) > SECRET_BYTES) throw secretTooLarge();
  // keytar would cut the value there.
  if (value.includes('\0')) throw invalid('The value holds a NUL character.', 'Give it as UTF-8 text.');
  if (!value) throw invalid('The value is empty.', 'Give a value, or delete the secret.');
}
