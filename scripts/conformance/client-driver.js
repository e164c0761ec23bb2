// The "client" that the suite starts for each scenario. It hands the scenario to client.js, which has the gateway.
import { request } from 'node:http';

const [runner, url] = process.argv.slice(2);
const { MCP_CONFORMANCE_SCENARIO, MCP_CONFORMANCE_PROTOCOL_VERSION, MCP_CONFORMANCE_CONTEXT = '{}' } = process.env;

request(runner, { method: 'POST', agent: false }, (response) => response.resume()).end(
  JSON.stringify({
    scenario: MCP_CONFORMANCE_SCENARIO,
    revision: MCP_CONFORMANCE_PROTOCOL_VERSION,
    context: JSON.parse(MCP_CONFORMANCE_CONTEXT),
    url,
  }),
);
