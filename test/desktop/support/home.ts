import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stringify } from 'yaml';

export const root = fileURLToPath(new URL('../../..', import.meta.url));

/** The reference server over stdio, as an entry for `writeConfig`. */
export const everything = (name = 'everything') => ({
  name,
  command: process.execPath,
  args: [join(root, 'node_modules/@modelcontextprotocol/server-everything/dist/index.js'), 'stdio'],
});

/** Runs a program to its end, and gives `{ code, stdout, stderr }`. */
export const run = (command, args, { input = '', ...options } = {}) =>
  new Promise((resolve) => {
    const child = execFile(command, args, options, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
    child.stdin.on('error', () => {}).end(input);
  });

/** A scratch user: `folder` is HOME, and `path` is PATCHBAY_HOME. */
export function createHome() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'pb-')));
  const path = join(folder, 'patchbay');
  const configFile = join(path, 'agent.yaml');
  mkdirSync(path, { mode: 0o700 });

  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(SHELL|APPIMAGE|CODEX_HOME|CLAUDE_CONFIG_DIR|XDG_\w+_HOME|PATCHBAY_\w+)$/.test(name),
  );
  const env = {
    ...Object.fromEntries(inherited),
    HOME: folder,
    USERPROFILE: folder,
    APPDATA: join(folder, 'AppData', 'Roaming'),
    PATCHBAY_HOME: path,
    PATCHBAY_PORT: '0',
  };

  return {
    folder,
    path,
    configFile,
    env,
    /** Takes the file's text, or a list of MCP entries. */
    writeConfig(config) {
      const tools = Array.isArray(config) && config.map((entry) => ({ type: 'mcp', ...entry }));
      writeFileSync(configFile, tools ? stringify({ tools }, { aliasDuplicateObjects: false }) : config);
    },
    /** Runs the built CLI: `cli(['secret', 'set', 'KEY'], { input: 'value' })`. */
    cli: (args, options = {}) =>
      run(process.execPath, [join(root, 'out/cli/patchbay.js'), ...args], { env, cwd: folder, ...options }),
  };
}
