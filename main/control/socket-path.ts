import { hash } from 'node:crypto';
import { lstatSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '../contract/problem.ts';

/** macOS allows 104 bytes, and a longer path is silently cut. */
const LONGEST_SOCKET_PATH = 100;

/** A folder that only this user can enter. */
function privateFolder(folder: string): string {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = lstatSync(folder);
  if (stats.isDirectory() && stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0) return folder;
  throw new Failure({
    code: 'unsafe-folder',
    message: `${folder} is not private to you.`,
    fix: 'Remove it, and start again.',
  });
}

export function socketPath(home: string): string {
  const name = hash('sha256', home).slice(0, 24);
  if (process.platform === 'win32') return `\\\\.\\pipe\\patchbay-${name}`;
  const inHome = join(home, 'control.sock');
  if (Buffer.byteLength(inHome) <= LONGEST_SOCKET_PATH) return inHome;
  // Not TMPDIR, which can differ between the app and a terminal.
  return join(privateFolder(`/tmp/patchbay-${process.getuid?.()}`), `${name}.sock`);
}
