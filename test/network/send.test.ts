import dns from 'node:dns';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { statusProblem } from '../../main/upstream/network/failures.ts';
import { askOnce, closedPort, listen, open, serve } from './mocks.ts';

const spyReceiver = () => ({ head: vi.fn(), data: vi.fn(), end: vi.fn(), fail: vi.fn() });

function stubLookup(lookup) {
  const spy = vi.spyOn(dns, 'lookup').mockImplementation(lookup);
  onTestFinished(() => spy.mockRestore());
}

describe('send', () => {
  test('carries method, query, headers and body, and skips an informational answer', async () => {
    const server = await serve((_request, response) => {
      response.writeEarlyHints({ link: '</a>; rel=preload' });
      response.writeHead(201, { 'Mcp-Session-Id': 's' }).end('done');
    });
    const answer = await askOnce(`${server.origin}/mcp?a=1`, {}, { headers: { 'X-Key': 'k' }, body: '"é"' });
    expect(answer).toMatchObject({ status: 201, headers: { 'mcp-session-id': 's' }, body: 'done' });
    expect(server.requests).toMatchObject([
      { method: 'POST', url: '/mcp?a=1', headers: { 'x-key': 'k' }, body: '"é"' },
    ]);
  });

  test('sends the credentials of the url, unless a header replaces them', async () => {
    const server = await serve();
    const client = await open(`http://me:p%40ss@127.0.0.1:${server.port}/`);
    await client.ask();
    await client.ask({ headers: { Authorization: 'Bearer t' } });
    expect(server.requests.map((seen) => seen.headers.authorization)).toEqual([`Basic ${btoa('me:p@ss')}`, 'Bearer t']);
  });

  test('unpacks a body that was compressed unasked', async () => {
    const long = Array.from({ length: 100_000 }, (_, index) => index * 7919).join();
    const server = await serve(({ url }, response) =>
      response.writeHead(200, { 'content-encoding': 'gzip' }).end({ '/long': gzipSync(long), '/bad': 'plain' }[url]),
    );
    expect((await askOnce(`${server.origin}/long`)).body).toBe(long);
    expect(await askOnce(`${server.origin}/empty`)).toMatchObject({ status: 200, body: '' });
    expect(await askOnce(`${server.origin}/bad`)).toMatchObject({ code: 'not-http', mayHaveRun: true });
  });

  test('an open stream holds up no other request, and abort drops it in silence', async () => {
    let dropped;
    const server = await serve(({ method }, response) => {
      if (method === 'POST') return response.end('ok');
      dropped = once(response, 'close');
      response.write('first');
    });
    const client = await open(server.origin);
    const receiver = spyReceiver();
    const stream = client.send({ url: new URL(server.origin), method: 'GET', headers: {} }, receiver);
    await expect.poll(() => receiver.data).toHaveBeenCalled();
    expect((await client.ask()).body).toBe('ok');
    stream.abort();
    await dropped;
    expect(receiver.end).not.toHaveBeenCalled();
    expect(receiver.fail).not.toHaveBeenCalled();
  });

  test('a request aborted while connecting is never sent', async () => {
    const server = await serve();
    const client = await open(server.origin);
    client.send({ url: new URL('/early', server.origin), method: 'POST', headers: {} }, spyReceiver()).abort();
    await client.ask();
    await client.ask();
    expect(server.requests.map(({ url }) => url)).toEqual(['/', '/']);
  });

  test('close fails what is open, and what comes later', async () => {
    const server = await serve(() => {});
    const client = await open(server.origin);
    const waiting = client.ask();
    await expect.poll(() => server.requests).toHaveLength(1);
    await client.close();
    expect(await waiting).toMatchObject({ code: 'closed', mayHaveRun: true });
    expect(await client.ask()).toMatchObject({ code: 'closed', mayHaveRun: false });
  });

  test('close ends a handshake that hangs', async () => {
    const silent = createServer((socket) => socket.resume());
    const client = await open(`https://127.0.0.1:${await listen(silent)}`);
    const waiting = client.ask();
    const [socket] = await once(silent, 'connection');
    await Promise.all([once(socket, 'close'), client.close()]);
    expect(await waiting).toMatchObject({ code: 'closed', mayHaveRun: false });
  });

  test('nothing goes to another origin', async () => {
    const [server, other] = [await serve(), await serve()];
    const failure = await askOnce(server.origin, {}, { url: new URL(`${other.origin}/messages`) });
    expect(failure).toMatchObject({ code: 'other-origin', mayHaveRun: false });
    expect(other.requests).toEqual([]);
  });

  test('plain HTTP beyond this computer needs allow_http', async () => {
    await expect(open('http://mcp.test/')).rejects.toMatchObject({ problem: { code: 'plain-http' } });
  });
});

describe('failures', () => {
  test.each([
    ['ENOTFOUND', 'dns'],
    ['EAI_AGAIN', 'dns'],
    ['ENETUNREACH', 'unreachable'],
    ['ETIMEDOUT', 'network-timeout'],
  ])('%s while connecting is %s', async (code, expected) => {
    stubLookup((_name, _options, done) => setImmediate(done, Object.assign(new Error(code), { code })));
    const failure = await askOnce('https://mcp.test/?key=secret');
    expect(failure).toMatchObject({ code: expected, mayHaveRun: false, message: expect.stringContaining('mcp.test') });
    expect(JSON.stringify(failure)).not.toContain('secret');
  });

  test('a refused connection never ran, and the client works once the server is back', async () => {
    const port = await closedPort();
    const client = await open(`http://127.0.0.1:${port}`);
    expect(await client.ask()).toMatchObject({ code: 'refused', mayHaveRun: false });
    await listen(
      createServer((socket) => socket.once('data', () => socket.end('HTTP/1.1 204 OK\r\n\r\n'))),
      port,
    );
    expect(await client.ask()).toMatchObject({ status: 204 });
  });

  test.each([
    ['a reset', (socket) => socket.resetAndDestroy(), 'reset'],
    ['a close', (socket) => socket.end(), 'reset'],
    ['half a body', (socket) => socket.end('HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\nhalf'), 'reset'],
    ['another protocol', (socket) => socket.write('SSH-2.0-x\r\n'), 'not-http'],
  ])('after %s the request may have run, and is not repeated', async (_name, answer, code) => {
    const answered = vi.fn(answer);
    const port = await listen(createServer((socket) => socket.once('data', () => answered(socket))));
    expect(await askOnce(`http://127.0.0.1:${port}`)).toMatchObject({ code, mayHaveRun: true });
    expect(answered).toHaveBeenCalledOnce();
  });

  test('a header value with a line break is refused without being shown', async () => {
    const server = await serve();
    const failure = await askOnce(server.origin, {}, { headers: { 'X-Key': 'secret\r\nX-More: 1' } });
    expect(failure).toMatchObject({ code: 'invalid-header', mayHaveRun: false });
    expect(failure.message).toContain('X-Key');
    expect(failure.message).not.toContain('secret');
    expect(server.requests).toEqual([]);
  });

  test('each status has its own code, and shows no secret part of the address', () => {
    const url = new URL('https://me:secret@mcp.test/mcp?key=secret');
    const problems = [401, 403, 404, 405, 407, 429, 503, 418].map((status) => statusProblem(status, url));
    expect(new Set(problems.map(({ code }) => code)).size).toBe(problems.length);
    expect(JSON.stringify(problems)).not.toContain('secret');
  });
});

describe('fetch', () => {
  test("posts a form to another origin, without the server's credentials", async () => {
    const other = await serve((_request, response) => response.writeHead(400).end('{"error":"x"}'));
    const client = await open(`http://me:secret@127.0.0.1:${(await serve()).port}`);
    const response = await client.fetch(other.origin, { method: 'POST', body: new URLSearchParams({ a: 'b c' }) });
    expect([response.status, await response.json()]).toEqual([400, { error: 'x' }]);
    expect(other.requests[0].body).toBe('a=b+c');
    expect(other.requests[0].headers.authorization).toBeUndefined();
  });

  test('refuses an endless body', async () => {
    const server = await serve((_request, response) => response.write(Buffer.alloc(2 * 1024 * 1024)));
    const client = await open(server.origin);
    await expect(client.fetch(server.origin)).rejects.toMatchObject({ problem: { code: 'answer-too-large' } });
  });

  test('gives up on a server that stalls', async () => {
    const server = await serve(() => vi.advanceTimersByTime(30_000));
    const client = await open(server.origin);
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => void vi.useRealTimers());
    await expect(client.fetch(server.origin)).rejects.toMatchObject({ problem: { code: 'network-timeout' } });
  });

  test('a remote server cannot lead it to this computer, or to plain HTTP', async () => {
    const local = await serve();
    const lookup = vi.fn();
    stubLookup(lookup);
    const client = await open('https://mcp.test');
    for (const url of [local.origin, `https://localhost:${local.port}`, 'http://mcp.test', 'ftp://mcp.test']) {
      await expect(client.fetch(url)).rejects.toMatchObject({ problem: { code: 'oauth-unsafe-address' } });
    }
    expect(local.requests).toEqual([]);
    expect(lookup).not.toHaveBeenCalled();
  });
});
