const MiB = 1024 * 1024;

export const limits = {
  messageBytes: 64 * MiB,
  jsonDepth: 200,
  /** In one message. Past this many, a number such as 1.0 keeps its value but not its spelling. */
  respelledNumbers: 100_000,
  exactNumbers: 1_000_000,
  configBytes: MiB,
  importBytes: 32 * MiB,
  servers: 200,
  toolsPerServer: 5000,
  listPages: 200,
  callsPerToken: 256,
  startMs: 120_000,
  silentCallMs: 300_000,
  exposedNameLength: 48,
  /** Where some clients cut a description. */
  descriptionLength: 2048,
} as const;
