// Installs Patchbay outside the checkout, from `npm pack`'s file and from a git URL, on this Node and on Node 24,
// and has each install serve a tool call. The git URL gives the last commit.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import spawn from 'cross-spawn';
import { node24, pathWith } from '../node24.js';
import { referenceServer, waitUntilReady } from './reference-server.js';
import { root } from './root.js';
import { createTestUser } from './test-desktop.js';

const ALLOWED = ['@photostructure', 'keytar', 'node-addon-api', 'node-gyp-build', 'patchbay'];

function output(command, args, options) {
  const { status, stdout, stderr } = spawn.sync(command, args, { encoding: 'utf8', ...options });
  assert.equal(status, 0, `${command} ${args.join(' ')}\n${stderr}`);
  return stdout.trim();
}

async function callEcho(url, token) {
  const response = await fetch(url, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
    body: JSON.stringify({
      jsonrpc: '2.0',
      id: 1,
      method: 'tools/call',
      params: { name: 'everything__echo', arguments: { message: 'installed' } },
    }),
  });
  return (await response.json()).result?.content[0].text;
}

async function check(source, node, folder) {
  const PATH = pathWith(node);
  mkdirSync(folder);
  writeFileSync(join(folder, 'package.json'), '{}');
  output('npm', ['install', '--no-audit', '--no-fund', source], { cwd: folder, env: { ...process.env, PATH } });
  const installed = readdirSync(join(folder, 'node_modules')).filter((name) => !name.startsWith('.'));
  assert.deepEqual(installed.sort(), ALLOWED);

  const user = createTestUser();
  const command = join(folder, 'node_modules/.bin/patchbay');
  const options = { cwd: folder, env: { ...user.env, PATH, PATCHBAY_PORT: '0' } };
  writeFileSync(join(folder, 'agent.yaml'), referenceServer);
  const token = output(command, ['token', 'create', 'check'], options);
  const serve = spawn(command, ['serve', '--config', 'agent.yaml'], { ...options, stdio: 'ignore' });
  const ended = once(serve, 'exit');
  try {
    const { url } = await waitUntilReady(command, options);
    assert.equal(await callEcho(url, token), 'Echo: installed');
  } finally {
    serve.kill();
    await ended;
    await user.remove();
  }
}

const work = mkdtempSync(join(tmpdir(), 'pb-install-'));
try {
  const tarball = output('npm', ['pack', '--silent', '--pack-destination', work], { cwd: root });
  const commit = output('git', ['rev-parse', 'HEAD'], { cwd: root });
  const sources = { file: join(work, tarball), git: `git+${pathToFileURL(root)}#${commit}` };
  for (const node of new Set([process.execPath, node24()])) {
    const version = output(node, ['--version']);
    for (const [kind, source] of Object.entries(sources)) {
      await check(source, node, join(work, `${kind}-${version}`));
      console.log(`ok  from ${kind} on Node ${version}`);
    }
  }
} finally {
  rmSync(work, { recursive: true, force: true });
}
