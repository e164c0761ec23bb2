import { fork } from 'node:child_process';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { everything, root } from './home.ts';

/** The reference server over `sse` or `streamableHttp`, on loopback. */
export async function startEverything(transport) {
  const child = fork(everything().args[0], [transport], {
    execArgv: ['--require', join(root, 'test/desktop/support/loopback-only.cjs')],
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  const [port] = await once(child, 'message');
  return { port, stop: () => child.kill() };
}

/** An HTTP server on a free loopback port. */
export async function listen(handler = undefined) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { port: server.address().port, stop: () => server.close().closeAllConnections() };
}

/** Stands before a port, and lets through only requests with this Authorization header. */
export const startHeaderCheck = (port, authorization, refuse = (_, response) => response.writeHead(403).end()) =>
  listen((incoming, response) => {
    if (incoming.headers.authorization !== authorization) return refuse(incoming, response);
    const { method, url: path, headers } = incoming;
    const outgoing = request({ host: '127.0.0.1', port, method, path, headers }, (answer) => {
      response.writeHead(answer.statusCode, answer.headers).flushHeaders();
      pipeline(answer, response, () => {});
    });
    outgoing.on('error', () => response.destroy());
    incoming.pipe(outgoing);
  });

/** Stands before a port as its own authorization server, which approves everyone at once. */
export const startSignInCheck = (port) =>
  startHeaderCheck(port, 'Bearer signed-in-token', async (incoming, response) => {
    const { origin, pathname, searchParams } = new URL(incoming.url, `http://${incoming.headers.host}`);
    const json = (body) => response.setHeader('content-type', 'application/json').end(JSON.stringify(body));
    switch (pathname) {
      case '/.well-known/oauth-protected-resource':
        return json({ resource: `${origin}/mcp`, authorization_servers: [origin] });
      case '/.well-known/oauth-authorization-server':
        return json({
          issuer: origin,
          authorization_endpoint: `${origin}/authorize`,
          token_endpoint: `${origin}/token`,
          registration_endpoint: `${origin}/register`,
          response_types_supported: ['code'],
          code_challenge_methods_supported: ['S256'],
        });
      case '/register':
        return json({ ...JSON.parse(await text(incoming)), client_id: 'client' });
      case '/authorize': {
        const location = `${searchParams.get('redirect_uri')}?code=code&state=${searchParams.get('state')}`;
        return response.writeHead(302, { location }).end();
      }
      case '/token':
        return json({ token_type: 'Bearer', access_token: 'signed-in-token' });
      default: {
        const challenge = `Bearer resource_metadata="${origin}/.well-known/oauth-protected-resource"`;
        return response.writeHead(401, { 'www-authenticate': challenge }).end();
      }
    }
  });
