// A stdio MCP server whose tools are those in a JSON file, also after the file changes. A call answers with the very
// line that made it, after the `delayMs` among its arguments, and fails when they have `fail`.
import { readFileSync, watchFile } from 'node:fs';
import { basename } from 'node:path';
import { createInterface } from 'node:readline';

const file = process.argv[2];
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));

function answer({ method, params }, line) {
  if (method === 'initialize') {
    const capabilities = { tools: { listChanged: true } };
    return {
      protocolVersion: '2025-11-25',
      capabilities,
      serverInfo: { name: basename(file, '.json'), version: '1.4.0' },
    };
  }
  if (method === 'tools/list') return { tools: JSON.parse(readFileSync(file, 'utf8')) };
  if (method === 'tools/call') return { content: [{ type: 'text', text: line }], isError: params.arguments?.fail };
  return method === 'ping' ? {} : undefined;
}

watchFile(file, { interval: 50 }, () => send({ method: 'notifications/tools/list_changed' }));
createInterface({ input: process.stdin })
  .on('close', () => process.exit())
  .on('line', (line) => {
    const request = JSON.parse(line);
    if (request.id === undefined) return;
    const result = answer(request, line);
    const reply = result ? { result } : { error: { code: -32601, message: 'Method not found' } };
    if (request.method === 'tools/call') console.error(`Running ${request.params.name}`);
    setTimeout(() => send({ id: request.id, ...reply }), request.params?.arguments?.delayMs ?? 0);
  });
