import { expect, test } from 'vitest';
import { ask, FORM } from '../gateway/setup.ts';
import { startDaemon } from '../support/daemon.ts';
import { mockServer, tools } from '../support/mock.ts';

test("the answer to a former daemon's question does not start its workflow again", async () => {
  const mock = await mockServer({ tools: [tools.count, ask] });
  const config = {
    mcpServers: { m: mock.config },
    agents: { ann: { token: 'token-ann', allow: ['*'], workflows: true } },
  };
  const connect = (daemon) => daemon.connect('modern', { token: 'token-ann', capabilities: { elicitation: {} } });
  const steps = [
    { id: 'pay', tool: 'm__count' },
    { id: 'ask', tool: 'm__ask', arguments: { method: 'elicitation/create', params: FORM }, after: ['pay'] },
  ];
  const call = { name: 'run_workflow', arguments: { steps } };
  const first = await startDaemon(config);
  const { requestState } = (await (await connect(first)).request('tools/call', call)).result;
  expect(requestState).toBeDefined();
  await first.stop('SIGKILL');

  const second = await connect(await startDaemon(config, { home: first.home }));
  const { error } = await second.request('tools/call', { ...call, requestState, inputResponses: {} });
  expect(mock.received('tools/call').map(({ params }) => params.name)).toEqual(['count', 'ask']);
  expect(error.code).toBe(-32602);
});
