export interface NetworkOptions {
  /** Where the proxy variables and NODE_EXTRA_CA_CERTS are read. */
  environment: () => Promise<NodeJS.ProcessEnv>;
  /** The proxy that the system would use for an address. The environment's variables win over it. */
  systemProxy?: (url: string) => Promise<string | undefined>;
}
