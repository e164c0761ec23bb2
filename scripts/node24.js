import { existsSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import spawn from 'cross-spawn';

const MAJOR = 24;

/** A place in the user's cache folder, for tools too large or too new to be dependencies. */
export const cacheFolder = (name) => join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), name);

const isNewEnough = (program) =>
  existsSync(program) &&
  Number.parseInt(spawn.sync(program, ['-p', 'process.versions.node'], { encoding: 'utf8' }).stdout, 10) >= MAJOR;

/**
 * The path of a Node that is new enough for the conformance suite and the real clients: the running one, or else one
 * in the user's cache folder, installed on first use. Patchbay itself does not need it.
 */
export function node24() {
  if (Number.parseInt(process.versions.node, 10) >= MAJOR) return process.execPath;
  const prefix = cacheFolder('patchbay-node24');
  const windows = process.platform === 'win32';
  const sources = [
    {
      program: join(prefix, windows ? 'node.exe' : 'bin/node'),
      install: ['micromamba', 'create', '-y', '-q', '-p', prefix, '-c', 'conda-forge', `nodejs=${MAJOR}`],
    },
    {
      program: join(prefix, 'node_modules/node/bin', windows ? 'node.exe' : 'node'),
      // The package's install script is what fetches the program.
      install: ['npm', 'install', '--prefix', prefix, '--no-audit', '--no-fund', `node@${MAJOR}`],
    },
  ];
  const installed = sources.find(({ program }) => isNewEnough(program));
  if (installed) return installed.program;

  console.error(`Installing Node ${MAJOR} into ${prefix}`);
  mkdirSync(dirname(prefix), { recursive: true });
  for (const { program, install } of sources) {
    spawn.sync(install[0], install.slice(1), { stdio: ['ignore', process.stderr, process.stderr] });
    if (isNewEnough(program)) return program;
  }
  throw new Error(`Node ${MAJOR} could not be installed. Install it yourself, and run this script with it.`);
}

/** A PATH on which `node` is the given program. */
export const pathWith = (node) => [dirname(node), process.env.PATH].join(delimiter);
