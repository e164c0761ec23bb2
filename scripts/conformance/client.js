// Runs the official conformance suite's scored client scenarios with the built gateway as the client, for both
// generations. Arguments name the scenarios to run; without any, all are run.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, openSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join, sep } from 'node:path';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';
import { node24 } from '../node24.js';
import { buildCli } from '../scratch-gateway.js';
import { startControlledGateway } from './client-gateway.js';
import { playScenario } from './client-scenario.js';

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const SUITE = pathOf('../../node_modules/@modelcontextprotocol/conformance');
const RESULTS = pathOf('../../test-results/conformance-client');
const DRIVER = fileURLToPath(new URL('./client-driver.js', import.meta.url));

/** Scenarios in which the gateway must give up, and for which reason: giving up for another would pass them too. */
const REFUSALS = {
  'auth/scope-retry-limit': 'forbidden',
  'auth/resource-mismatch': 'oauth-wrong-resource',
  'auth/iss-supported-missing': 'oauth-wrong-issuer',
  'auth/iss-wrong-issuer': 'oauth-wrong-issuer',
  'auth/iss-unexpected': 'oauth-wrong-issuer',
  'auth/iss-normalized': 'oauth-wrong-issuer',
  'auth/metadata-issuer-mismatch': 'oauth-wrong-issuer',
};

/**
 * The suite starts all of a revision's scenarios at once, and some measure time. So their drivers report here, and
 * are played one after another. Gives the error of each scenario that was played, if it had one.
 */
async function runSuite({ node, gateway, token, revision, scenarios, folder }) {
  const errors = new Map();
  let queue = Promise.resolve();
  const runner = createServer(async (request, response) => {
    const job = await json(request);
    if (scenarios.includes(job.scenario)) {
      queue = queue.then(async () => {
        const name = `s${revision}-${errors.size}`;
        errors.set(job.scenario, await playScenario(gateway, token, { ...job, name }).catch((error) => error));
      });
      await queue;
    }
    response.end();
  });
  await once(runner.listen(0, '127.0.0.1'), 'listening');

  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const log = openSync(join(folder, 'suite.log'), 'w');
  const driver = `"${process.execPath}" "${DRIVER}" http://127.0.0.1:${runner.address().port}`;
  const args = ['client', '--command', driver, '--requirements', revision, '--timeout', '240000', '-o', folder];
  await once(spawn(node, [join(SUITE, 'dist/index.js'), ...args], { stdio: ['ignore', log, log] }), 'exit');
  runner.close().closeAllConnections();
  return errors;
}

function faultsOf(scenario, errors, folder) {
  if (!errors.has(scenario)) return ['it was not played'];
  // A scenario's folder is named SCENARIO-TIMESTAMP.
  const file = readdirSync(folder, { recursive: true }).find(
    (path) => path.replaceAll(sep, '/').replace(/-\d{4}-\d\d-\d\dT.*\/checks\.json$/, '') === scenario,
  );
  const checks = file ? JSON.parse(readFileSync(join(folder, file), 'utf8')) : [];
  const faults = checks
    .filter(({ status }) => status === 'FAILURE' || status === 'WARNING')
    .map((check) => `${check.id}: ${check.errorMessage ?? check.description}`);
  if (!checks.some(({ status }) => status === 'SUCCESS')) faults.push('no check succeeded');
  const [error, refusal] = [errors.get(scenario), REFUSALS[scenario]];
  if (refusal && error?.code !== refusal) faults.push(`expected ${refusal}, got ${error ?? 'no error'}`);
  if (!refusal && error) faults.push(String(error));
  return faults;
}

const wanted = process.argv.slice(2);
const plans = ['2025-11-25', '2026-07-28'].map((revision) => {
  const scored = parse(readFileSync(join(SUITE, 'requirements', `${revision}.yaml`), 'utf8')).client;
  const scenarios = scored.filter((scenario) => wanted.length === 0 || wanted.includes(scenario));
  return { revision, scenarios, folder: join(RESULTS, revision) };
});
const unknown = wanted.find((name) => !plans.some(({ scenarios }) => scenarios.includes(name)));
if (unknown) throw new Error(`${unknown} is not a scored client scenario.`);

const node = node24();
buildCli();
const gateway = await startControlledGateway();
try {
  const { token } = await gateway.call('token.create', { name: 'conformance' });
  for (const plan of plans.filter(({ scenarios }) => scenarios.length > 0)) {
    const { revision, scenarios, folder } = plan;
    const errors = await runSuite({ ...plan, node, gateway, token });
    let passed = 0;
    for (const scenario of scenarios) {
      const faults = faultsOf(scenario, errors, folder);
      for (const fault of faults) console.log(`FAIL ${revision} ${scenario}: ${fault}`);
      if (faults.length === 0) passed++;
      else process.exitCode = 1;
    }
    console.log(`${revision}: ${passed} of ${scenarios.length} scored scenarios passed`);
  }
  if (process.exitCode) console.log(`The suite's own output is in ${RESULTS}.`);
} finally {
  await gateway.stop();
}
