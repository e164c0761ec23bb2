import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { pipeline } from 'node:stream';

/**
 * The suite cannot send a token, so this adds one on the way to `target`. The proxy's own address in Host and Origin
 * becomes the gateway's; any other value passes unchanged, so that it is the gateway that has to refuse it.
 */
export async function startTokenProxy(target, token) {
  const gateway = new URL(target);
  const proxy = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${token}` };
    if (headers.host === own.host) headers.host = gateway.host;
    if (headers.origin === own.origin) headers.origin = gateway.origin;
    const forwarded = request(gateway, { method: incoming.method, headers, agent: false }, (reply) => {
      outgoing.writeHead(reply.statusCode, reply.headers).flushHeaders();
      pipeline(reply, outgoing, () => {});
    });
    forwarded.on('error', () => outgoing.destroy());
    outgoing.on('close', () => forwarded.destroy());
    incoming.pipe(forwarded);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const own = new URL(gateway.pathname, `http://127.0.0.1:${proxy.address().port}`);
  return { url: own.href, stop: () => proxy.close().closeAllConnections() };
}
