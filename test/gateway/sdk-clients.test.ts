import { createRequire } from 'node:module';
import { Client as CurrentClient, StreamableHTTPClientTransport as CurrentHttp } from '@modelcontextprotocol/client';
import { StdioClientTransport as CurrentStdio } from '@modelcontextprotocol/client/stdio';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, onTestFinished, test } from 'vitest';
import { CLI, startGateway } from '../support/gateway.ts';

const EVERYTHING = createRequire(import.meta.url).resolve('@modelcontextprotocol/server-everything/dist/index.js');
const info = { name: 'sdk-client', version: '1' };

test('the official clients use server-everything by every way in', async () => {
  const gateway = await startGateway({ servers: [{ name: 'all', command: process.execPath, args: [EVERYTHING] }] });
  const url = new URL(gateway.url);
  const http = { requestInit: { headers: { authorization: `Bearer ${gateway.token}` } } };
  const bridge = {
    command: process.execPath,
    args: [CLI, 'stdio'],
    env: { ...gateway.env, PATCHBAY_TOKEN: gateway.token },
  };
  const modern = () => new CurrentClient(info, { versionNegotiation: { mode: { pin: '2026-07-28' } } });

  for (const [client, transport] of [
    [new Client(info), new StreamableHTTPClientTransport(url, http)],
    [new Client(info), new SSEClientTransport(new URL('/sse', url), http)],
    [new Client(info), new StdioClientTransport(bridge)],
    [modern(), new CurrentHttp(url, http)],
    [modern(), new CurrentStdio(bridge)],
  ]) {
    onTestFinished(() => client.close());
    await client.connect(transport);
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(
      expect.arrayContaining(['all__echo', 'task_search']),
    );
    expect((await client.callTool({ name: 'all__echo', arguments: { message: 'hi' } })).content).toEqual([
      { type: 'text', text: 'Echo: hi' },
    ]);
    expect((await client.getPrompt({ name: 'all__simple-prompt' })).messages).toHaveLength(1);

    const { content } = await client.callTool({ name: 'all__get-resource-links', arguments: { count: 1 } });
    const { uri } = content.find(({ type }) => type === 'resource_link');
    expect((await client.readResource({ uri })).contents).toMatchObject([{ uri }]);
  }
});
