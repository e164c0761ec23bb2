import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, openSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';

const SUITE = fileURLToPath(new URL('../../node_modules/@modelcontextprotocol/conformance', import.meta.url));

/** A scenario's folder is named `server-SCENARIO-TIMESTAMP`. */
function checksOf(folder, scenario) {
  const result = readdirSync(folder).find((name) => name.replace(/-\d{4}-\d\d-\d\dT.*/, '') === `server-${scenario}`);
  const file = result && join(folder, result, 'checks.json');
  return file && existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : [];
}

/** Runs one revision's server scenarios against `url`. Returns what went wrong in each scored one. */
export async function runServerSuite({ node, url, revision, folder }) {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const log = openSync(join(folder, 'suite.log'), 'w');
  const args = ['server', '--url', url, '--requirements', revision, '--output-dir', folder];
  await once(spawn(node, [join(SUITE, 'dist/index.js'), ...args], { stdio: ['ignore', log, log] }), 'exit');

  const scored = parse(readFileSync(join(SUITE, 'requirements', `${revision}.yaml`), 'utf8')).server;
  return scored.map((scenario) => {
    const checks = checksOf(folder, scenario);
    const having = (wanted) =>
      checks.filter(({ status }) => status === wanted).map((check) => `${check.id}: ${check.errorMessage ?? ''}`);
    const failures = having('FAILURE');
    // The suite itself would count a scenario that never got to check anything as passed.
    if (failures.length === 0 && having('SUCCESS').length === 0) failures.push('no check succeeded');
    return { scenario, failures, warnings: having('WARNING') };
  });
}
