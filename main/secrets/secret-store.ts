/** Where the vault keeps its values. Each method throws a Failure when the store cannot be used. */
export interface SecretStore {
  readAll(): Promise<Map<string, string>>;
  /** Without a value, deletes. */
  write(name: string, value?: string): Promise<void>;
  /** True when trying again soon would put another prompt in front of someone who just dismissed one. */
  readonly declined?: boolean;
  close(): void;
}
