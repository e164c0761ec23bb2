import { mkdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

function configFolder(env: NodeJS.ProcessEnv): string {
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Application Support');
  if (process.platform === 'win32') return env.APPDATA || join(homedir(), 'AppData', 'Roaming');
  return env.XDG_CONFIG_HOME || join(homedir(), '.config');
}

/** Creates the home if need be. Its real path is its identity, for the keychain and the socket. */
export function prepareHome(env: NodeJS.ProcessEnv): string {
  const home = env.PATCHBAY_HOME || join(configFolder(env), 'patchbay');
  mkdirSync(home, { recursive: true, mode: 0o700 });
  return realpathSync(home);
}
