import { fork } from 'node:child_process';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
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

/** Stands before a port, and lets through only requests with this header. */
export const startHeaderCheck = (port, name, value) =>
  listen((incoming, response) => {
    if (incoming.headers[name] !== value) return response.writeHead(403).end();
    const { method, url: path, headers } = incoming;
    const outgoing = request({ host: '127.0.0.1', port, method, path, headers }, (answer) => {
      response.writeHead(answer.statusCode, answer.headers).flushHeaders();
      pipeline(answer, response, () => {});
    });
    outgoing.on('error', () => response.destroy());
    incoming.pipe(outgoing);
  });
