import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer, request as forward } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { connect, createServer as createTcpServer } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { openHttpClient } from '../../main/upstream/network/http-client.ts';
import { scratch } from '../support/scratch.ts';

/** Listens on loopback until the running test ends, and gives the port. */
export async function listen(server, port = 0) {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})));
  await once(server.listen(port, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return server.address().port;
}

/** A port that was ours a moment ago, and on which nothing listens. */
export async function closedPort() {
  const server = createTcpServer();
  const port = await listen(server);
  await once(server.close(), 'close');
  return port;
}

/** An HTTP server, or with `tls` an HTTPS one, that records its requests. */
export async function serve(answer = (_request, response) => response.end('ok'), tls = undefined) {
  const requests = [];
  const handle = async (incoming, response) => {
    const { method, url, headers } = incoming;
    const request = { method, url, headers, body: await text(incoming) };
    requests.push(request);
    answer(request, response);
  };
  const port = await listen(tls ? createSecureServer(tls, handle) : createServer(handle));
  return { port, requests, origin: `${tls ? 'https' : 'http'}://127.0.0.1:${port}` };
}

/** A throwaway certificate authority. */
export function authority() {
  const cwd = scratch();
  const openssl = (line) => execFileSync('openssl', line.split(' '), { cwd, stdio: 'pipe' });
  const read = (name) => readFileSync(join(cwd, name), 'utf8');
  const newKey = '-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes';
  openssl(`req -x509 ${newKey} -keyout ca.key -out ca.pem -subj /CN=Throwaway -days 2`);
  return {
    ca: read('ca.pem'),
    file: join(cwd, 'ca.pem'),
    issue(names = 'IP:127.0.0.1', days = 1) {
      writeFileSync(join(cwd, 'names'), `subjectAltName=${names}`);
      openssl(`req ${newKey} -keyout leaf.key -out leaf.csr -subj /CN=leaf`);
      openssl(
        `x509 -req -in leaf.csr -CA ca.pem -CAkey ca.key -set_serial 1 -days ${days} -extfile names -out leaf.pem`,
      );
      return { key: read('leaf.key'), cert: read('leaf.pem') };
    },
  };
}

/** A proxy that leads the made-up names of `ports` to loopback mocks, and refuses every other name. */
export async function proxy(ports, { password, tls } = {}) {
  const asked = [];
  const refusal = (request, name) => {
    asked.push(`${request.method} ${request.url}`);
    if (password && request.headers['proxy-authorization'] !== `Basic ${btoa(password)}`) return 407;
    return ports[name] ? undefined : 403;
  };
  const relay = (request, response) => {
    const { hostname, pathname } = new URL(request.url);
    const status = refusal(request, hostname);
    if (status) return response.writeHead(status).end();
    const { 'proxy-authorization': _, ...headers } = request.headers;
    const target = { host: '127.0.0.1', port: ports[hostname], path: pathname, method: request.method, headers };
    request.pipe(forward(target, (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers))));
  };
  const server = tls ? createSecureServer(tls, relay) : createServer(relay);
  server.on('connect', (request, socket) => {
    const [name] = request.url.split(':');
    const status = refusal(request, name);
    if (status) return socket.end(`HTTP/1.1 ${status} No\r\n\r\n`);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    const onward = connect(ports[name], '127.0.0.1').on('error', () => socket.destroy());
    socket
      .on('close', () => onward.destroy())
      .pipe(onward)
      .pipe(socket);
  });
  const port = await listen(server);
  return { asked, port, url: `${tls ? 'https' : 'http'}://127.0.0.1:${port}` };
}

/** A client whose `ask` gathers one answer, or one failure, of `send`. */
export async function open(url, { env = {}, systemProxy, ...spec } = {}) {
  const client = await openHttpClient(
    { url, allowHttp: false, ...spec },
    { environment: async () => env, systemProxy },
  );
  onTestFinished(() => client.close());
  const ask = (request = {}) =>
    new Promise((resolve, reject) => {
      const answer = { body: '' };
      let sending = true;
      const settle = (outcome) => (sending ? reject(new Error('Answered from within send')) : resolve(outcome));
      client.send(
        { url: new URL(url), method: 'POST', headers: {}, body: '{}', ...request },
        {
          head: (status, headers) => Object.assign(answer, { status, headers }),
          data: (chunk) => {
            answer.body += chunk;
          },
          end: () => settle(answer),
          fail: ({ problem, mayHaveRun }) => settle({ ...problem, mayHaveRun }),
        },
      );
      sending = false;
    });
  return { ...client, ask };
}

export const askOnce = async (url, options = {}, request = {}) => (await open(url, options)).ask(request);
