import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';

/** macOS looks for keychains under HOME, so a scratch HOME needs an unlocked one of its own. */
export function giveMacKeychain(home) {
  if (process.platform !== 'darwin') return;
  for (const folder of ['Keychains', 'Preferences']) mkdirSync(join(home, 'Library', folder), { recursive: true });
  const file = join(home, 'Library/Keychains/login.keychain-db');
  const security = (...args) => execFileSync('security', args, { env: { ...process.env, HOME: home } });
  security('create-keychain', '-p', 'test', file);
  security('default-keychain', '-s', file);
}
