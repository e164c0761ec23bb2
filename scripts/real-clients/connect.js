// Imports a config that holds a secret, runs `patchbay connect` for each real client, and has the client call the
// imported server's tool with nothing but what Patchbay wrote.
import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { Command, Option } from 'commander';
import { buildCli } from '../scratch-gateway.js';
import { writeFiles } from './client-process.js';
import { drive } from './drive.js';
import { installedClients } from './installation.js';
import { startUpstream } from './upstream.js';

const AGENTS = ['claude-code', 'codex', 'gemini-cli', 'opencode'];
const CLI = fileURLToPath(new URL('../../out/cli/patchbay.js', import.meta.url));

const { only } = new Command('npm run real-clients:connect --')
  .addOption(new Option('--only <clients...>', 'the clients to run').choices(AGENTS).default(AGENTS))
  .parse()
  .opts();

const clients = installedClients();
buildCli();
const interrupted = new AbortController();
for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => interrupted.abort(new Error('interrupted')));

// Without this key in the address, the server answers 404.
const secret = `key-${randomUUID()}`;
const guarded = `notes?api_key=${secret}`;
const upstream = await startUpstream(new Map([[guarded, [{ name: 'echo', inputSchema: { type: 'object' } }]]]));

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'pb-')));
const { PATH, SystemRoot } = process.env;
// The encrypted file stands in for the keychain, so that nothing is left in the user's own.
const vault = { PATCHBAY_PASSPHRASE: randomUUID() };
const own = join(scratch, 'patchbay');
const envFor = (home) => ({ PATH, SystemRoot, HOME: home, USERPROFILE: home, PATCHBAY_HOME: own, ...vault });

async function patchbay(home, ...args) {
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [CLI, ...args], { env: envFor(home) });
  if ((stdout + stderr).includes(secret)) throw new Error(`patchbay ${args[0]} printed the secret`);
  return stdout;
}

async function serve() {
  const options = { env: envFor(scratch), stdio: ['ignore', 'ignore', 'pipe'] };
  const child = spawn(process.execPath, [CLI, 'serve', '--port', '0'], options);
  const exited = once(child, 'exit');
  for await (const line of createInterface(child.stderr)) {
    if (!line.includes('listening on')) continue;
    child.stderr.resume();
    return () => child.kill() && exited;
  }
  throw new Error('The gateway did not start.');
}

function reachTool(id) {
  const configure = (home) => patchbay(home, 'connect', id, '--yes');
  return drive(clients[id], { configure, seconds: 180, signal: interrupted.signal }, async (call) => {
    const text = await call('notes__echo', {});
    const receipt = upstream.calls.at(-1)?.receipt;
    if (!receipt || !text.includes(receipt)) throw new Error(`the model got no receipt: ${text}`);
    const { state } = JSON.parse(await patchbay(scratch, 'connect', '--json')).find(({ app }) => app === id);
    if (state !== 'working') throw new Error(`its state is ${state}`);
  });
}

let stop;
try {
  writeFiles(scratch, { '.cursor/mcp.json': { mcpServers: { notes: { url: upstream.urlOf(guarded) } } } });
  await patchbay(scratch, 'import');
  const leak = readdirSync(own, { withFileTypes: true }).find(
    (entry) => entry.isFile() && readFileSync(join(own, entry.name)).includes(secret),
  );
  if (leak) throw new Error(`The secret is in ${leak.name}.`);
  stop = await serve();

  for (const id of only) {
    const failure = await reachTool(id).catch((error) => error);
    const line = `import, connect and call: ${id} ${clients[id].version}`;
    console.log(failure ? `FAIL ${line}: ${failure.message.replace(/\s+/g, ' ').slice(0, 500)}` : `PASS ${line}`);
    if (failure) process.exitCode = 1;
  }
} finally {
  await stop?.();
  upstream.stop();
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}
