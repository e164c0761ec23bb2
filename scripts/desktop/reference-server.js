import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import spawn from 'cross-spawn';
import { stringify } from 'yaml';
import { root } from './root.js';

const script = join(root, 'node_modules/@modelcontextprotocol/server-everything/dist/index.js');

/** An agent.yaml with the reference server over stdio. */
export const referenceServer = stringify({
  tools: [{ name: 'everything', type: 'mcp', command: process.execPath, args: [script, 'stdio'] }],
});

/** Asks a `patchbay` command for its status until the gateway runs and that server is ready. */
export async function waitUntilReady(command, options) {
  const deadline = Date.now() + 120_000;
  for (;;) {
    const { status, stdout, stderr } = spawn.sync(command, ['status', '--json'], { ...options, encoding: 'utf8' });
    const answer = status === 0 && JSON.parse(stdout);
    if (answer?.url && answer.servers[0]?.state === 'ready') return answer;
    if (Date.now() > deadline) throw new Error(`The server did not become ready.\n${stdout}${stderr}`);
    await sleep(250);
  }
}
