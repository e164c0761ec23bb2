import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import spawn from 'cross-spawn';

const MAJOR = 24;

/** A place in the user's cache folder, for tools too large or too new to be dependencies. */
export const cacheFolder = (name) => join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), name);

/** Installs what a manifest names into a folder of its own. True when it worked. */
export function npmInstall(folder, manifest, env = process.env) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ private: true, ...manifest }, null, 2));
  const stdio = ['ignore', process.stderr, process.stderr];
  return spawn.sync('npm', ['install', '--prefix', folder, '--no-audit', '--no-fund'], { env, stdio }).status === 0;
}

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
  const fromConda = join(prefix, windows ? 'node.exe' : 'bin/node');
  const fromNpm = join(prefix, 'node_modules/node/bin', windows ? 'node.exe' : 'node');
  const installed = [fromConda, fromNpm].find(isNewEnough);
  if (installed) return installed;

  console.error(`Installing Node ${MAJOR} into ${prefix}`);
  const stdio = ['ignore', process.stderr, process.stderr];
  spawn.sync('micromamba', ['create', '-y', '-q', '-p', prefix, '-c', 'conda-forge', `nodejs=${MAJOR}`], { stdio });
  if (isNewEnough(fromConda)) return fromConda;

  // The package's install script is what fetches the program.
  npmInstall(prefix, { dependencies: { node: String(MAJOR) }, allowScripts: { node: true } });
  if (isNewEnough(fromNpm)) return fromNpm;
  throw new Error(`Node ${MAJOR} could not be installed. Install it yourself, and run this script with it.`);
}

/** A PATH on which `node` is the given program. */
export const pathWith = (node) => [dirname(node), process.env.PATH].join(delimiter);
