import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { onTestFinished } from 'vitest';
import { toolsOf } from './support.ts';

/** One window of an agent, on the official SDK. */
export async function connectAgent(url, token, name = 'claude-code') {
  const client = new Client({ name, version: '1.0.0' });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  onTestFinished(() => client.close());
  return { client, ...toolsOf((tool, args) => client.callTool({ name: tool, arguments: args })) };
}
