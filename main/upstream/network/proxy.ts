import { BlockList, isIP } from 'node:net';
import { isLoopback } from '../../contract/loopback.ts';
import { Failure } from '../../contract/problem.ts';
import type { NetworkOptions } from './options.ts';

const withoutBrackets = (host: string): string => host.replace(/^\[(.*)\]$/, '$1');

function inRange(host: string, network: string, bits: number): boolean {
  const version = isIP(network);
  if (version === 0 || version !== isIP(host) || bits > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const range = new BlockList();
  range.addSubnet(network, bits, family);
  return range.check(host, family);
}

/** An entry of NO_PROXY: `*`, a domain with its subdomains, an address or a CIDR range, and perhaps a port. */
function exempts(entry: string, url: URL): boolean {
  if (entry === '*') return true;
  const host = withoutBrackets(url.hostname).replace(/\.$/, '');
  const [, network, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (network) return inRange(host, withoutBrackets(network), Number(bits));
  const [, name = entry, port] = /^([^:]+|\[.+\]):(\d+)$/.exec(entry) ?? [];
  if (port && port !== (url.port || (url.protocol === 'https:' ? '443' : '80'))) return false;
  const domain = withoutBrackets(name).replace(/^\*?\.|\.$/g, '');
  return host === domain || (!isIP(host) && host.endsWith(`.${domain}`));
}

function parseProxy(text: string, source: string): URL {
  const address = (text.includes('://') ? text : `http://${text}`).replace(/^socks5h:/i, 'socks5:');
  const proxy = URL.canParse(address) ? new URL(address) : undefined;
  if (proxy && /^(https?|socks5?):$/.test(proxy.protocol)) return proxy;
  // The text is left out, since it may hold a password.
  throw new Failure({
    code: 'proxy-invalid',
    message: `${source} is not the address of an HTTP, HTTPS or SOCKS5 proxy.`,
    fix: 'Write it as http://HOST:PORT, and percent-encode special characters in a password.',
  });
}

/** The proxy for an address, or undefined to connect directly. */
export async function proxyFor(url: URL, options: NetworkOptions): Promise<URL | undefined> {
  if (isLoopback(url.hostname)) return undefined;
  const environment = await options.environment();
  const variable = (name: string) => environment[name.toLowerCase()]?.trim() || environment[name]?.trim();

  const exemptions = (variable('NO_PROXY') ?? '').toLowerCase().split(/[\s,;]+/);
  if (exemptions.some((entry) => exempts(entry, url))) return undefined;

  for (const name of [url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY', 'ALL_PROXY']) {
    const value = variable(name);
    if (value) return parseProxy(value, name);
  }
  // Only the origin: a proxy script has no business with the path or the query.
  const system = await options.systemProxy?.(`${url.origin}/`);
  return system ? parseProxy(system, "The system's proxy") : undefined;
}
