// A stdio server that is careless with its key: it repeats it on stderr and in every result.
import { createInterface } from 'node:readline';

const results = {
  ping: () => ({}),
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'talker', version: '1.0.0' },
  }),
  'tools/list': () => ({ tools: ['say', 'fail'].map((name) => ({ name, inputSchema: { type: 'object' } })) }),
  'tools/call'({ name, arguments: args }) {
    const text = `${args.text}, key ${process.env.API_KEY}`;
    console.error(`\x1b[32m${text}\x1b[0m`);
    return { content: [{ type: 'text', text }], isError: name === 'fail' };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const result = results[method]?.(params);
  const answer = result ? { result } : { error: { code: -32601, message: 'Method not found' } };
  console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
}
