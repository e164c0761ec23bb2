import { setTimeout as sleep } from 'node:timers/promises';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { stringify } from 'yaml';

const MODERN = '2026-07-28';
const SETTLE_MS = 30_000;
/** More than the suite allows, so that it is the gateway that has to stop asking. */
const MAX_SIGN_INS = 6;

const defaultsOf = ({ properties = {} } = {}) =>
  Object.fromEntries(
    Object.entries(properties).map(([key, field]) => [key, field.default ?? (field.type === 'boolean' || 'yes')]),
  );

/** An agent that uses whatever the server offers. */
async function useServer(url, token, { modern, toolCalls }) {
  const agent = new Client(
    { name: 'conformance', version: '1' },
    {
      capabilities: { elicitation: { form: {} }, sampling: {}, roots: { listChanged: true } },
      versionNegotiation: modern ? { mode: { pin: MODERN } } : undefined,
    },
  );
  agent.setRequestHandler('elicitation/create', ({ params }) => ({
    action: 'accept',
    content: defaultsOf(params.requestedSchema),
  }));
  agent.setRequestHandler('roots/list', () => ({ roots: [] }));
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await agent.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  try {
    const { tools } = await agent.listTools();
    const calls =
      toolCalls ?? tools.map(({ name }) => ({ name, arguments: name === 'add_numbers' ? { a: 2, b: 3 } : {} }));
    for (const call of calls) {
      const { isError, content } = await agent.callTool(call);
      if (isError) throw new Error(`${call.name}: ${JSON.stringify(content)}`);
    }
    const offered = agent.getServerCapabilities();
    const { resources = [] } = offered.resources ? await agent.listResources() : {};
    for (const { uri } of resources) await agent.readResource({ uri });
    const { prompts = [] } = offered.prompts ? await agent.listPrompts() : {};
    for (const { name } of prompts) await agent.getPrompt({ name });
  } finally {
    await agent.close();
  }
}

async function settledHealth(gateway, name) {
  for (const deadline = Date.now() + SETTLE_MS; Date.now() < deadline; await sleep(10)) {
    const { health } = await gateway.call('server.detail', { name });
    if (health.state !== 'connecting' && health.state !== 'idle') return health;
  }
  throw new Error('The server is still connecting.');
}

/** Plays the user and the browser. The suite's providers approve at once. */
async function signIn(gateway, name) {
  const { url } = await gateway.call('signIn.begin', { name });
  await (await fetch(url)).text();
  await gateway.call('signIn.wait', { name });
}

async function configure(gateway, tools) {
  const { revision } = await gateway.call('config.read');
  await gateway.call('config.write', { text: stringify({ tools }), revision });
}

/** Adds the scenario's server to the gateway, signs in when asked, uses it as an agent, and removes it. */
export async function playScenario(gateway, token, { name, scenario, revision, url, context }) {
  const oauth = {
    client_id: context.client_id,
    client_secret: context.client_secret,
    client_metadata_url: 'https://conformance-test.local/client-metadata.json',
  };
  // A modern agent would itself hide the tools that the gateway must hide.
  const modern = revision === MODERN && scenario !== 'http-invalid-tool-headers';
  // This scenario's server lists a tool that it does not implement.
  const toolCalls = scenario === 'json-schema-ref-no-deref' ? [] : context.toolCalls;
  await configure(gateway, [{ name, type: 'mcp', transport: 'http', url, oauth }]);
  try {
    for (let signIns = 0; signIns <= MAX_SIGN_INS; ) {
      const { state, problem } = await settledHealth(gateway, name);
      if (state === 'needs-sign-in') {
        signIns++;
        await signIn(gateway, name);
        continue;
      }
      if (problem) throw Object.assign(new Error(problem.message), { code: problem.code });
      try {
        return await useServer(`${gateway.url}/${name}`, token, { modern, toolCalls });
      } catch (error) {
        if ((await settledHealth(gateway, name)).state !== 'needs-sign-in') throw error;
      }
    }
    throw new Error('The gateway keeps asking for a sign-in.');
  } finally {
    await configure(gateway, []);
  }
}
