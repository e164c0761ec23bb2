import { spawn } from 'node:child_process';
import { delimiter } from 'node:path';

const DEADLINE_MS = 5000;
const LONGEST_OUTPUT = 4 * 1024 * 1024;
const MARK = '__patchbay_environment__';

/** The variables of the user's login shell. Empty when there is none, or it fails or takes too long. */
function askLoginShell(env: NodeJS.ProcessEnv): Promise<NodeJS.ProcessEnv> {
  const { SHELL, ELECTRON_RUN_AS_NODE: _runAsNode, PATCHBAY_PASSPHRASE: _passphrase, ...rest } = env;
  if (!SHELL || process.platform === 'win32') return Promise.resolve({});
  // csh takes -l only as its sole option.
  const flags = /csh$/.test(SHELL) ? ['-ic'] : ['-i', '-l', '-c'];
  // Detached, or an interactive shell would take over the terminal.
  const shell = spawn(SHELL, [...flags, `echo ${MARK}; /usr/bin/env -0; echo ${MARK}`], {
    env: { ...rest, SHELL },
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  });

  return new Promise((resolve) => {
    let output = '';
    const finish = (listed = '') => {
      clearTimeout(timer);
      shell.stdout.destroy();
      shell.kill('SIGKILL');
      const pairs = listed.split('\0').map((entry) => /^([^=]+)=(.*)$/s.exec(entry)?.slice(1));
      resolve(Object.fromEntries(pairs.filter((pair) => pair !== undefined)));
    };
    const timer = setTimeout(finish, DEADLINE_MS);
    shell.on('error', () => finish()).on('close', () => finish());
    shell.stdout.setEncoding('utf8').on('data', (text: string) => {
      output += text;
      const parts = output.split(`${MARK}\n`);
      if (parts.length > 2) finish(parts[1]);
      else if (output.length > LONGEST_OUTPUT) finish();
    });
  });
}

/**
 * The environment that servers and `${NAME}` draw on. An app started from a launcher lacks most of it, so there the
 * login shell comes first. In a terminal, what the user has set up stands, and the shell only extends PATH.
 */
export async function userEnvironment(env: NodeJS.ProcessEnv, preferLoginShell: boolean): Promise<NodeJS.ProcessEnv> {
  const login = await askLoginShell(env);
  if (!login.PATH) return env;
  const paths = preferLoginShell ? [login.PATH, env.PATH] : [env.PATH, login.PATH];
  const PATH = [...new Set(paths.flatMap((path) => path?.split(delimiter) ?? []))].filter(Boolean).join(delimiter);
  return { ...(preferLoginShell && login), ...env, PATH };
}
