import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';

export function writeFiles(home, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), typeof content === 'string' ? content : JSON.stringify(content, null, 2));
  }
}

/**
 * Starts a client in `home`, with none of this process's environment. Resolves to its stdout when it ends well, and
 * rejects with its last words otherwise. Aborting `signal` ends it and all that it started.
 */
export function startClient(client, { env, args }, home, signal) {
  signal.throwIfAborted();
  const [project, temporary] = ['project', 'tmp'].map((name) => join(home, name));
  for (const folder of [project, temporary]) mkdirSync(folder, { recursive: true });
  const hasGroups = process.platform !== 'win32';
  const [program, ...leading] = client.command;
  const child = spawn(program, [...leading, ...args], {
    cwd: project,
    detached: hasGroups,
    stdio: ['ignore', 'pipe', 'pipe'],
    env: {
      ...{ PATH: client.path, SystemRoot: process.env.SystemRoot, NO_COLOR: '1', DO_NOT_TRACK: '1' },
      ...{ HOME: home, USERPROFILE: home, TMPDIR: temporary, TEMP: temporary },
      ...env,
    },
  });
  signal.addEventListener('abort', () => {
    try {
      process.kill(hasGroups ? -child.pid : child.pid, 'SIGKILL');
    } catch {
      // It has gone already.
    }
  });

  const output = { stdout: '', stderr: '' };
  for (const name of Object.keys(output)) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  return once(child, 'close').then(([status]) => {
    signal.throwIfAborted();
    if (status === 0) return output.stdout;
    const lastWords = stripVTControlCharacters(output.stderr.trim() || output.stdout.trim()).slice(-300);
    throw new Error(`${client.id} exited with status ${status}: ${lastWords}`);
  });
}
