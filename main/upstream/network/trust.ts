import { readFile } from 'node:fs/promises';
import tls, { type SecureContext } from 'node:tls';
import type { NetworkOptions } from './options.ts';

/** Node 22.15 and later can read the system's store. */
const certificateStores: Pick<typeof tls, 'rootCertificates'> & {
  getCACertificates?(store: 'default' | 'system'): string[];
} = tls;

/** Parsing every root is slow and takes memory, so servers that trust the same certificates share the result. */
const contexts = new WeakMap<NetworkOptions, Map<string, SecureContext>>();

/** Node's roots, the system's store, NODE_EXTRA_CA_CERTS and a server's own `ca`. */
export async function trustFor(ca: string | undefined, options: NetworkOptions): Promise<SecureContext> {
  // The packaged app's fuses stop Node from reading this variable. Like Node, carry on without an unreadable file.
  const file = (await options.environment()).NODE_EXTRA_CA_CERTS;
  const extra = file ? await readFile(file, 'utf8').catch(() => '') : '';
  const added = [extra, ca ?? ''].filter(Boolean);

  const known = contexts.get(options) ?? new Map<string, SecureContext>();
  contexts.set(options, known);
  const key = added.join('\n');
  const context = known.get(key) ?? contextWith(added);
  known.set(key, context);
  return context;
}

function contextWith(added: string[]): SecureContext {
  const others = [...(certificateStores.getCACertificates?.('system') ?? []), ...added];
  if (others.length === 0) return tls.createSecureContext();
  const roots = certificateStores.getCACertificates?.('default') ?? tls.rootCertificates;
  return tls.createSecureContext({ ca: [...new Set([...roots, ...others])] });
}
