import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Configuration } from '../../main/config/configuration.ts';
import { configCalls } from '../../main/contract/config.ts';
import { secretCalls } from '../../main/contract/secrets.ts';
import { configHandlers } from '../../main/control/config-handlers.ts';
import { secretHandlers } from '../../main/control/secret-handlers.ts';
import { Redactor } from '../../main/secrets/redactor.ts';
import { Vault } from '../../main/secrets/vault.ts';
import { openStore } from '../../main/store/store.ts';
import { scratch } from '../support/scratch.ts';

/** `tools:` with one flow-style entry a line, the first on line 2. */
export const tools = (...entries) => `tools:\n${entries.map((entry) => `  - { type: mcp, ${entry} }\n`).join('')}`;

export function writeFiles(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

/** A configuration in a scratch home, with its control calls. Its vault is the encrypted file unless `vaultEnv` says otherwise. */
export function prepare(yaml, options = {}) {
  const { env = {}, files = {}, vaultEnv = { PATCHBAY_PASSPHRASE: 'open sesame' }, home = scratch() } = options;
  writeFiles(home, yaml === undefined ? files : { ...files, 'agent.yaml': yaml });
  const store = openStore(home);
  const redactor = new Redactor();
  const vault = new Vault({ home, env: vaultEnv, redactor, deadlineMs: options.deadlineMs });
  const environment = options.environment ?? (async () => env);
  const configuration = new Configuration({ home, file: options.file, store, vault, redactor, environment });
  onTestFinished(async () => {
    await configuration.stop();
    vault.close();
    store.close();
  });

  const probed = [];
  const probe = async (spec) => ({ tools: probed.push(spec), software: null });
  const handlers = { ...configHandlers({ configuration, vault, probe }), ...secretHandlers({ configuration, vault }) };
  const plan = (name) => configuration.plans.find((each) => each.name === name);
  return {
    home,
    vault,
    redactor,
    configuration,
    probed,
    plan,
    state: (name) => plan(name) && (plan(name).held?.state ?? 'runs'),
    text: () => readFileSync(configuration.file, 'utf8'),
    save: (text) => writeFileSync(configuration.file, text),
    call: async (name, input = {}) => handlers[name]({ ...configCalls, ...secretCalls }[name].input.parse(input)),
  };
}

export async function loaded(yaml, options = {}) {
  const setting = prepare(yaml, options);
  for (const [name, value] of Object.entries(options.secrets ?? {})) await setting.vault.set(name, value);
  await setting.configuration.load();
  return setting;
}

export const failure = (code) => ({ problem: { code } });
