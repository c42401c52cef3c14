// The "client" that the suite starts for each scenario. It hands the scenario to client.test.ts, and ends as that does.
import { request } from 'node:http';

const { MCP_CONFORMANCE_SCENARIO: scenario, MCP_CONFORMANCE_CONTEXT: context = '{}', DRIVER_URL } = process.env;
const job = { scenario, url: process.argv.at(-1), context: JSON.parse(context) };
request(DRIVER_URL, { method: 'POST' }, (response) => {
  process.exitCode = response.statusCode === 200 ? 0 : 1;
  response.pipe(process.stderr);
}).end(JSON.stringify(job));
