import { beforeAll, expect, test } from 'vitest';
import { connect } from '../../interfaces/node/index.ts';
import { DOORS, textOf, verbatim } from '../support/client.ts';
import { from, run, serve, statuses, step } from './setup.ts';

const agents = {
  narrow: {
    token: 'narrow',
    allow: ['m.echo', 'm.write'],
    rules: [{ tool: 'm.write', arguments: { properties: { folder: { const: 'trips' } } } }],
  },
  slow: { token: 'slow', allow: ['m'], rateLimit: { perMinute: 1, burst: 2 } },
  single: { token: 'single', allow: ['m'], maxInFlight: 1 },
  model: { token: 'model', allow: ['m'], workflows: true },
};
let served: Awaited<ReturnType<typeof serve>>;
beforeAll(async () => {
  served = await serve({ agents });
});
const as = (token) => served.daemon.connect('http', { token });

test.each(DOORS)('a 64-bit integer passes from step to step and out again, over %s', async (door) => {
  const client = await served.daemon.connect(door);
  const result = '{"content":[],"structuredContent":{"ids":[9007199254740993]}}';
  const id = from('first', '/structuredContent/ids/0');
  const reply = await client.request('ohmcp/workflow.run', {
    steps: [
      step('second', 'write', { arguments: { [door]: [id], own: verbatim('18446744073709551615') } }),
      step('first', 'raw', { arguments: { result } }),
    ],
    outputs: { id },
  });
  expect(reply.text).toContain('"outputs":{"id":9007199254740993}');
  expect(reply.result.steps.first).not.toHaveProperty('result');
  expect(served.mock.received('tools/call').at(-1).text).toContain(
    `{"${door}":[9007199254740993],"own":18446744073709551615}`,
  );
});

test('a step starts when its own inputs are ready, not when a whole stage is', async () => {
  const meet = { arguments: { size: 2 } };
  const steps = [
    step('long', 'meet', meet),
    step('short', 'echo'),
    step('next', 'meet', { ...meet, after: ['short'] }),
  ];
  expect((await run(served.client, { steps })).status).toBe('completed');
});

test('a failure skips only what depends on it', async () => {
  const result = await run(served.client, {
    steps: [
      step('bad', 'fail'),
      step('broken', 'throw'),
      step('child', 'echo', { after: ['bad'] }),
      step('grandchild', 'echo', { arguments: { x: from('child') } }),
      step('other', 'echo'),
      step('lost', 'echo', { arguments: { x: from('other', '/nothing') } }),
    ],
  });
  expect(result.status).toBe('failed');
  expect(Object.values(statuses(result))).toEqual(['failed', 'failed', 'skipped', 'skipped', 'completed', 'failed']);
  expect(textOf(result.steps.broken.result)).toBe('the back end is down');
  expect(result.steps.child.reason).toContain('"bad"');
  expect(textOf(result.steps.lost.result)).toContain('nothing at "/nothing"');
});

test('an output with a wrong path gives the result that it draws on', async () => {
  const outputs = { good: from('a', '/content/0/text/tag'), bad: from('b', '/typo') };
  const result = await run(served.client, { steps: [step('a', 'echo'), step('b', 'echo')], outputs });
  expect(result.outputs).toEqual({ good: 'a' });
  expect(result.outputErrors.bad).toContain('/typo');
  expect(textOf(result.steps.b.result)).toBe('{"tag":"b"}');
});

test.each([
  ['"a" needs "b" needs "a"', [step('a', 'echo', { after: ['b'] }), step('b', 'echo', { arguments: from('a') })]],
  ['Step "a" needs the unknown step "z"', [step('a', 'echo', { after: ['z'] })]],
  ['Step "a": Unknown tool: m.invented', [step('a', 'invented')]],
  ['Step "a": Unknown tool: m.fail', [step('a', 'fail')]],
  ['Step "a": "afer" is not one of', [step('a', 'echo', { afer: ['z'] })]],
  ['Step "a": the path "x" is not', [step('a', 'echo', { arguments: { x: from('innocent', 'x') } })]],
  ['Step 2: it must be an object', [null]],
  ['Two steps have the id "innocent"', [step('innocent', 'echo')]],
  ['from 1 to 20000 steps', Array(20_000).fill(0)],
])('nothing runs when %s', async (message, steps) => {
  const client = await as('narrow');
  const { error } = await client.request('ohmcp/workflow.run', { steps: [step('innocent', 'echo'), ...steps] });
  expect(error).toMatchObject({ code: -32602, message: expect.stringContaining(message) });
  expect(served.called()).not.toContain('innocent');
});

test('rules judge the arguments as they were filled in, and an ambiguous value is refused', async () => {
  const writeFrom = async (text) => {
    const steps = [
      step('a', 'echo', { arguments: { text } }),
      step('b', 'write', { arguments: from('a', '/content/0/text/text/args') }),
    ];
    return textOf((await run(await as('narrow'), { steps })).steps.b.result);
  };
  expect(await writeFrom('{"args":{"folder":"trips"}}')).toBe('{"folder":"trips"}');
  expect(await writeFrom('{"args":{"folder":"private"}}')).toContain('not allowed');
  expect(await writeFrom('{"args":{"folder":"private","folder":"trips"}}')).toContain('is repeated');
});

test("each step counts against its caller's rate limit, and waits for its calls in flight", async () => {
  const steps = ['a', 'b', 'c'].map((id) => step(id, 'echo'));
  expect(statuses(await run(await as('slow'), { steps }))).toEqual({ a: 'completed', b: 'completed', c: 'failed' });
  expect((await run(await as('single'), { steps })).status).toBe('completed');
});

test('progress names each step and always rises, and `concurrency` holds', async () => {
  const client = await served.daemon.connect('socket');
  await run(client, { steps: [step('a', 'echo'), step('b', 'fail')], concurrency: 1, _meta: { progressToken: 7 } });
  const reports = client.received('notifications/progress').map(({ params }) => params);
  expect(reports.map(({ message }) => message)).toEqual(['a: running', 'a: completed', 'b: running', 'b: failed']);
  expect(reports.every(({ progress }, at) => progress > (reports[at - 1]?.progress ?? 0))).toBe(true);
  expect(reports.at(-1)).toMatchObject({ progress: 2, total: 2, _meta: { 'ohmcp/step': { id: 'b' } } });
});

test('connect() runs a workflow, hears of each step and resumes', async () => {
  const client = await connect({ home: served.daemon.home });
  const heard = [];
  const onProgress = ({ _meta }) => heard.push(_meta['ohmcp/step'].status);
  expect((await client.runWorkflow({ id: 'api', steps: [step('a', 'fail')] }, { onProgress })).status).toBe('failed');
  expect((await client.resumeWorkflow({ id: 'api', skip: ['a'] })).status).toBe('completed');
  expect(heard).toEqual(['running', 'failed']);
  await client.close();
});

test('run_workflow is listed only to agents that have it, and tells a model what is wrong', async () => {
  const [model, other] = [await as('model'), await as('narrow')];
  expect(await model.toolNames()).toContain('run_workflow');
  expect(await other.toolNames()).not.toContain('run_workflow');
  const result = await model.call('run_workflow', { steps: [step('a', 'echo')] });
  expect(statuses(JSON.parse(textOf(result)))).toEqual({ a: 'completed' });
  expect(await model.call('run_workflow', { steps: [step('a', 'invented')] })).toMatchObject({ isError: true });
  await expect(other.call('run_workflow', { steps: [step('a', 'echo')] })).rejects.toThrow('Unknown tool');
});

test('the owner alone sees the timings of every run', async () => {
  const { id } = await run(await as('single'), { steps: [step('a', 'echo'), step('b', 'fail')] });
  const { runs, totals } = await served.client.result('ohmcp/workflow.activity');
  expect(runs[0]).toMatchObject({ id, agent: 'single', status: 'failed', steps: [{ id: 'a' }, { error: 'no rooms' }] });
  expect(runs[0].steps[1].startMs).toBeGreaterThanOrEqual(runs[0].steps[0].durationMs);
  expect(totals.queuedMs).toBeGreaterThanOrEqual(runs[0].steps[0].durationMs);
  await expect((await as('single')).result('ohmcp/workflow.activity')).rejects.toThrow('owner only');
});
