import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { cacheFolder, node24, npmInstall, pathWith } from '../node24.js';
import { CLIENTS } from './clients.js';

const manifestOf = (folder, client) => join(folder, 'node_modules', client.package, 'package.json');
const readJson = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {});

function install(folder, node) {
  console.error(`Installing the clients (1.7 GB) into ${folder}`);
  const clients = Object.values(CLIENTS);
  const manifest = {
    dependencies: Object.fromEntries(clients.map((client) => [client.package, client.version])),
    allowScripts: Object.fromEntries(clients.map((client) => [client.package, client.needsInstallScript === true])),
  };
  if (!npmInstall(folder, manifest, { ...process.env, PATH: pathWith(node) }))
    throw new Error('The clients could not be installed.');
}

/** The rows of CLIENTS with the command that starts each, installed first if need be. Clients on PATH are never used. */
export function installedClients() {
  const node = node24();
  const folder = cacheFolder('patchbay-clients');
  const isPinned = (client) => readJson(manifestOf(folder, client)).version === client.version;
  if (!Object.values(CLIENTS).every(isPinned)) install(folder, node);

  function startOf(client) {
    const manifest = manifestOf(folder, client);
    if (!client.bin) {
      return { command: [node], libraryUrl: pathToFileURL(createRequire(manifest).resolve(client.package)).href };
    }
    const program = join(manifest, '..', readJson(manifest).bin[client.bin]);
    return { command: /\.[cm]?js$/.test(program) ? [node, program] : [program] };
  }
  return Object.fromEntries(
    Object.entries(CLIENTS).map(([id, client]) => [id, { id, ...client, ...startOf(client), path: pathWith(node) }]),
  );
}
