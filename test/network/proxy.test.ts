import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { describe, expect, test } from 'vitest';
import { proxyFor } from '../../main/upstream/network/proxy.ts';
import { askOnce, authority, closedPort, listen, open, proxy, serve } from './mocks.ts';

describe('the choice of a proxy', () => {
  const choose = async (url, env, system = undefined) =>
    (await proxyFor(new URL(url), { environment: async () => env, systemProxy: async () => system }))?.host;

  test.each([
    ['https://a.test', { HTTPS_PROXY: 'http://s.test:1', HTTP_PROXY: 'http://p.test:1' }, 's.test:1'],
    ['http://a.test', { HTTPS_PROXY: 'http://s.test:1', HTTP_PROXY: 'http://p.test:1' }, 'p.test:1'],
    ['https://a.test', { https_proxy: ' lower.test:1 ', HTTPS_PROXY: 'upper.test:1' }, 'lower.test:1'],
    ['https://a.test', { ALL_PROXY: 'socks5h://all.test:1' }, 'all.test:1'],
    ['https://a.test', { HTTPS_PROXY: '' }, 'system.test:1'],
    ['https://a.test', { no_proxy: 'a.test' }, undefined],
    ['https://localhost', { HTTPS_PROXY: 's.test:1' }, undefined],
    ['https://127.1', { HTTPS_PROXY: 's.test:1' }, undefined],
    ['https://[::1]', {}, undefined],
    ['https://127.0.0.1.test', {}, 'system.test:1'],
  ])('%s with %j goes through %s', async (url, env, host) => {
    expect(await choose(url, env, 'http://system.test:1')).toBe(host);
  });

  test.each([
    ['*', 'a.test', true],
    ['b.test, A.test', 'a.test', true],
    ['a.test', 'sub.a.test', true],
    ['.a.test', 'a.test', true],
    ['*.a.test', 'sub.a.test', true],
    ['a.test', 'nota.test', false],
    ['a.test:443', 'a.test', true],
    ['a.test:8443', 'a.test', false],
    ['192.0.2.0/24', '192.0.2.7', true],
    ['192.0.2.0/30', '192.0.2.7', false],
    ['192.0.2.0/99,2.7,,', '192.0.2.7', false],
    ['2001:db8::1', '[2001:db8::1]', true],
    ['[2001:db8::1]:443', '[2001:db8::1]', true],
    ['2001:db8::/32', '[2001:db8::1]', true],
  ])('NO_PROXY=%s exempts %s: %s', async (NO_PROXY, host, exempt) => {
    expect((await choose(`https://${host}`, { HTTPS_PROXY: 'p.test:1', NO_PROXY })) === undefined).toBe(exempt);
  });

  test('a broken variable is named, and its password is not', async () => {
    const { problem } = await choose('https://a.test', { HTTPS_PROXY: 'http://me:se#cret@p.test' }).catch(
      (error) => error,
    );
    expect(problem).toMatchObject({ code: 'proxy-invalid', message: expect.stringContaining('HTTPS_PROXY') });
    expect(JSON.stringify(problem)).not.toContain('se#cret');
  });
});

describe('through a proxy', () => {
  async function company({ secure = false, password = undefined } = {}) {
    const { ca, issue } = authority();
    const server = await serve(undefined, issue('DNS:mcp.test,DNS:auth.test'));
    const plain = await serve();
    const ports = { 'mcp.test': server.port, 'auth.test': server.port, 'misnamed.test': server.port };
    const gate = await proxy({ ...ports, 'plain.test': plain.port }, { password, tls: secure && issue() });
    return { ca, server, plain, gate, env: { HTTPS_PROXY: gate.url, HTTP_PROXY: gate.url } };
  }

  test.each([false, true])('MCP and OAuth requests are tunnelled (TLS to the proxy: %s)', async (secure) => {
    const { ca, gate, env } = await company({ secure });
    const client = await open('https://mcp.test/mcp', { ca, env });
    expect(await client.ask()).toMatchObject({ body: 'ok' });
    expect(await (await client.fetch('https://auth.test/token')).text()).toBe('ok');
    expect(gate.asked).toEqual(['CONNECT mcp.test:443', 'CONNECT auth.test:443']);
  });

  test("plain HTTP is forwarded, here by the system's proxy", async () => {
    const { gate, plain } = await company();
    const answer = await askOnce('http://plain.test/mcp', { allowHttp: true, systemProxy: async () => gate.url });
    expect(answer).toMatchObject({ body: 'ok' });
    expect(gate.asked).toEqual(['POST http://plain.test/mcp']);
    expect(plain.requests[0].headers.host).toBe('plain.test');
  });

  test('SOCKS5 works', async () => {
    const { ca, server } = await company();
    const socks = createServer(async (socket) => {
      await once(socket, 'data');
      socket.write(Buffer.from([5, 0]));
      await once(socket, 'data');
      socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
      socket.pipe(connect(server.port, '127.0.0.1').on('error', () => {})).pipe(socket);
    });
    const env = { ALL_PROXY: `socks5://127.0.0.1:${await listen(socks)}` };
    expect(await askOnce('https://mcp.test', { ca, env })).toMatchObject({ body: 'ok' });
  });

  test('the password goes to the proxy alone', async () => {
    const { ca, gate, server, env } = await company({ password: 'me:p@ss' });
    const refused = { code: 'proxy-auth', mayHaveRun: false };
    expect(await askOnce('https://mcp.test', { ca, env })).toMatchObject(refused);
    expect(await askOnce('http://plain.test', { allowHttp: true, env })).toMatchObject(refused);
    const HTTPS_PROXY = `http://me:p%40ss@127.0.0.1:${gate.port}`;
    expect(await askOnce('https://mcp.test', { ca, env: { HTTPS_PROXY } })).toMatchObject({ body: 'ok' });
    expect(server.requests[0].headers['proxy-authorization']).toBeUndefined();
  });

  test('the server is still verified', async () => {
    const { ca, env } = await company();
    expect(await askOnce('https://mcp.test', { env })).toMatchObject({ code: 'tls-untrusted', mayHaveRun: false });
    expect(await askOnce('https://misnamed.test', { ca, env })).toMatchObject({ code: 'tls-wrong-name' });
  });

  test('a proxy that refuses, is absent or hangs up is named as the cause', async () => {
    const { env } = await company();
    expect(await askOnce('https://barred.test', { env })).toMatchObject({ code: 'proxy-refused', mayHaveRun: false });
    const rude = await listen(createServer((socket) => socket.once('data', () => socket.end())));
    for (const port of [await closedPort(), rude]) {
      expect(await askOnce('https://mcp.test', { env: { HTTPS_PROXY: `me:secret@127.0.0.1:${port}` } })).toMatchObject({
        code: 'proxy-unreachable',
        message: expect.stringContaining(`The proxy 127.0.0.1:${port} `),
        mayHaveRun: false,
      });
    }
  });
});
