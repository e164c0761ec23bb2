import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';

/** The official SDK's client, connected with a new token to the gateway that `cli` reaches. */
export async function connectAgent(cli, name = 'test-agent') {
  const token = (await cli(['token', 'create', name])).stdout.trim();
  const { url } = JSON.parse((await cli(['status', '--json'])).stdout);
  const client = new Client({ name, version: '1.0.0' });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  return client;
}

/** Calls the reference server's echo tool, and gives the text of its answer. */
export const echo = async (client, server, message) =>
  (await client.callTool({ name: `${server}__echo`, arguments: { message } })).content[0].text;
