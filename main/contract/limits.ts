const MiB = 1024 * 1024;

export const limits = {
  messageBytes: 64 * MiB,
  jsonDepth: 200,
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
