import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** Node 20 cannot run TypeScript. Control calls spare the few hundred starts of the CLI that the scenarios would take. */
async function importControlClient() {
  const entryPoints = [inProject('main/control/socket-client.ts')];
  const { outputFiles } = await build({ entryPoints, bundle: true, format: 'esm', platform: 'node', write: false });
  return import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
}

/** The built `patchbay serve` in an empty home with a passphrase for its tokens, and a control connection to it. */
export async function startControlledGateway() {
  const { connectControl } = await importControlClient();
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'pb-')));
  const { PATH, SystemRoot } = process.env;
  const child = spawn(process.execPath, [inProject('out/cli/patchbay.js'), 'serve', '--port', '0'], {
    env: { PATH, SystemRoot, HOME: home, USERPROFILE: home, PATCHBAY_HOME: home, PATCHBAY_PASSPHRASE: randomUUID() },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const exited = once(child, 'exit').then(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
  const url = await new Promise((resolve, reject) => {
    const lines = [];
    createInterface(child.stderr)
      .on('line', (line) => {
        lines.push(line);
        const listening = /listening on (\S+)/.exec(line);
        if (listening) resolve(listening[1]);
      })
      .on('close', () => reject(new Error(`The gateway did not start.\n${lines.join('\n')}`)));
  });

  const control = await connectControl(home);
  return {
    url,
    async call(name, input = {}) {
      const outcome = await control.call(name, input);
      if (outcome.ok) return outcome.value;
      throw Object.assign(new Error(outcome.problem.message), { code: outcome.problem.code });
    },
    async stop() {
      control.close();
      child.kill();
      await exited;
    },
  };
}
