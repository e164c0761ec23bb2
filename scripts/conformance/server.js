// Runs the official conformance suite's server scenarios through /mcp/fixture, for both generations.
// With --direct it runs them against the fixture alone, which tells a fault of the fixture from one of the gateway.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { startFixture } from '../../test/fixtures/conformance/fixture.js';
import { node24 } from '../node24.js';
import { buildCli, startScratchGateway } from '../scratch-gateway.js';
import { runServerSuite } from './server-suite.js';
import { startTokenProxy } from './token-proxy.js';

const REVISIONS = ['2025-11-25', '2026-07-28'];
const RESULTS = fileURLToPath(new URL('../../test-results/conformance-server', import.meta.url));

function report(revision, results) {
  for (const { scenario, failures, warnings } of results) {
    for (const failure of failures) console.log(`FAIL ${revision} ${scenario}: ${failure}`);
    for (const warning of warnings) console.log(`WARN ${revision} ${scenario}: ${warning}`);
  }
  const passed = results.filter(({ failures }) => failures.length === 0).length;
  console.log(`${revision}: ${passed} of ${results.length} scored scenarios passed`);
  return passed === results.length;
}

const { direct } = parseArgs({ options: { direct: { type: 'boolean' } } }).values;
const node = node24();
if (!direct) buildCli();

const fixture = await startFixture();
let gateway;
let proxy;
try {
  if (!direct) {
    gateway = await startScratchGateway([{ name: 'fixture', transport: 'http', url: fixture.url }]);
    proxy = await startTokenProxy(`${gateway.url}/fixture`, await gateway.patchbay('token', 'create', 'conformance'));
  }
  const { url } = proxy ?? fixture;
  for (const revision of REVISIONS) {
    const results = await runServerSuite({ node, url, revision, folder: join(RESULTS, revision) });
    if (!report(revision, results)) process.exitCode = 1;
  }
  if (process.exitCode) console.log(`The suite's own output is in ${RESULTS}.`);
} finally {
  proxy?.stop();
  await gateway?.stop();
  await fixture.stop();
}
