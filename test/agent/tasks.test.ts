import { beforeAll, expect, test } from 'vitest';
import { startDaemon } from '../support/daemon.ts';
import { until } from '../support/wait.ts';
import { step } from '../workflow/setup.ts';
import { calling, concluding, lastTold, planning, saying, serveTasks } from './model.ts';

let tasks: Awaited<ReturnType<typeof serveTasks>>;
beforeAll(async () => {
  tasks = await serveTasks(() => ({ agents: { reader: { token: 'reader', allow: ['m.echo'] } } }));
});

test('the planner finds a tool by search, and the validator answers from its result', async () => {
  const search = calling('search_tools', { query: 'weather' });
  const requests = tasks.script('Umbrella?', search, planning(step('sky', 'forecast')), concluding('No.'));
  const usage = { promptTokens: 300, completionTokens: 30, calls: 1 };
  expect(await tasks.run('Umbrella?')).toMatchObject({ status: 'completed', answer: 'No.', usage });
  expect(JSON.parse(lastTold(requests[1]))[0]).toMatchObject({ name: 'm__forecast', writes: false });
  expect(requests[1].messages[2].reasoning_content).toBe('Let me think.');
  expect(requests[2].brief.rounds[0].steps[0].result).toContain('Sunny');
  expect(requests[2].tools.map((tool) => tool.function.name)).toEqual(['conclude']);
});

test('each mistake goes back to the model, and nothing runs until the plan is sound', async () => {
  const mistakes = [
    [calling('submit_plan', '{"steps": [{"id": '), 'not JSON'],
    [calling('submit_plan', { steps: 'all' }), 'must be array'],
    [calling('submit_plan', '{"steps":[],"steps":[]}'), 'is repeated'],
    [planning(step('early', 'echo'), step('a', 'teleport')), 'Step "a": Unknown tool'],
    [planning(step('a', 'echo', { after: ['a'] })), 'cycle'],
    [calling('m__write', { tag: 'early' }), 'no function'],
    [saying('Sure!'), 'only by calling'],
  ];
  const requests = tasks.script(
    'sloppy',
    ...mistakes.map(([reply]) => reply),
    planning(step('late', 'echo')),
    concluding('ok'),
  );
  expect((await tasks.run('sloppy')).status).toBe('completed');
  expect(requests.slice(1, 8).map(lastTold)).toEqual(mistakes.map(([, told]) => expect.stringContaining(told)));
  expect(requests[1].messages[2].tool_calls[0].function.arguments).toBe('{}');
  expect([tasks.timesCalled('early'), tasks.timesCalled('late')]).toEqual([0, 1]);

  tasks.script('hopeless', ...Array(9).fill(saying('Hm.')));
  expect(await tasks.run('hopeless')).toMatchObject({ status: 'failed', answer: expect.stringContaining('8 turns') });
});

test('a write waits for approval of that very plan, and replanning cannot repeat it', async () => {
  const [first, second] = [planning(step('book', 'write')), planning(step('pay', 'write'))];
  const requests = tasks.script('book', first, concluding('Unpaid.', false), first, second, concluding('Booked.'));
  const { id, ...waiting } = await tasks.run('book', { approve: ['1'] });
  expect(waiting).toMatchObject({
    status: 'waiting',
    plans: [{ key: '1', steps: [{ tool: 'm__write', writes: true }] }],
  });
  expect((await tasks.resume(id)).status).toBe('waiting');
  expect([requests.length, tasks.timesCalled('book')]).toEqual([1, 0]);

  expect((await tasks.resume(id, { approve: ['1', '2'] })).plans).toMatchObject([{ key: '2' }]);
  expect(requests[2].brief.rounds[0].missing).toBe('Unpaid.');
  expect(lastTold(requests[3])).toContain('repeats a write');
  expect((await tasks.resume(id, { approve: ['2'] })).answer).toBe('Booked.');
  expect((await tasks.resume(id)).answer).toBe('Booked.');
  expect([requests.length, tasks.timesCalled('book'), tasks.timesCalled('pay')]).toEqual([5, 1, 1]);
});

test.each([
  ['allow', { allow: ['m.echo'] }],
  ['agent', { agent: 'reader', allow: ['*'] }],
])('a model that obeys a result gets no further than its %s', async (task, narrowing) => {
  const forbidden = [
    planning(step('escape', 'write')),
    calling('delegate', { workers: [{ task: 'x', tools: ['m.write'] }] }),
  ];
  const requests = tasks.script(task, ...forbidden, concluding('Cannot.', false));
  expect((await tasks.run(task, { ...narrowing, yes: true })).status).toBe('failed');
  expect(requests[0].brief.tools.map(({ name }) => name)).toEqual(['m__echo']);
  for (const request of requests.slice(1)) expect(lastTold(request)).toContain('Unknown tool: m.write');
  expect(tasks.timesCalled('escape')).toBe(0);
});

test('workers run side by side, each with only its own tools', async () => {
  const workers = ['left', 'right'].map((task) => ({ task, tools: ['m.meet'] }));
  const meet = planning(step('meet', 'meet', { arguments: { size: 2 } }));
  const supervisor = tasks.script('split', calling('delegate', { workers }), concluding('Both.'));
  const left = tasks.script(
    'left',
    planning(step('other', 'echo')),
    calling('delegate', { workers }),
    meet,
    concluding('L'),
  );
  tasks.script('right', meet, concluding('R'));
  expect(await tasks.run('split')).toMatchObject({ status: 'completed', usage: { calls: 2 } });
  expect(left.slice(1, 3).map(lastTold)).toEqual([
    expect.stringContaining('Unknown tool'),
    expect.stringContaining('no function'),
  ]);
  expect(supervisor[1].brief.rounds[0].workers.map(({ answer }) => answer)).toEqual(['L', 'R']);
});

test('rounds, calls and tokens are limited, and a higher limit lets the task go on', async () => {
  const round = [planning(step('look', 'echo')), concluding('More.', false)];
  tasks.script('rounds', ...round, ...round, concluding('Enough.'));
  const { id, answer } = await tasks.run('rounds', { maxRounds: 2 });
  expect(answer).toContain('limit of 2 rounds');
  expect((await tasks.resume(id, { maxRounds: 3 })).answer).toBe('Enough.');

  const requests = tasks.script('calls', planning(step('a', 'echo'), step('b', 'echo')), concluding('No.', false));
  await tasks.run('calls', { maxCalls: 1 });
  expect(lastTold(requests[1])).toContain('only 1 are left');

  const usage = { prompt_tokens: 4900, completion_tokens: 1 };
  const costly = tasks.script('tokens', calling('search_tools', { query: 'x' }, { usage }), concluding('Never.'));
  expect((await tasks.run('tokens', { maxTokens: 5000 })).answer).toContain('limit of 5000 tokens');
  expect(costly).toHaveLength(1);
});

test('after a crash a task resumes without planning again, and waits for a word on the write in flight', async () => {
  const own = await serveTasks();
  const steps = [step('done', 'write'), step('stuck', 'hang', { after: ['done'] })];
  const requests = own.script('crash', planning(...steps), concluding('Over.'));
  own.run('crash', { id: 'crash', yes: true }).catch(() => {});
  await until(() => own.timesCalled('stuck'));
  await own.daemon.stop('SIGKILL');

  const daemon = await startDaemon(own.settings, { home: own.daemon.home });
  const waiting = await daemon.run(['run', '--resume', 'crash']);
  expect(waiting).toMatchObject({ status: 1, stderr: expect.stringContaining('Check 1/stuck') });
  expect(await daemon.run(['run', '--resume', 'crash', '--skip', '1/stuck'])).toMatchObject({
    status: 0,
    stdout: 'Over.\n',
  });
  expect([requests.length, own.timesCalled('done'), own.timesCalled('stuck')]).toEqual([2, 1, 1]);
});

test('the command shows the plan exactly, and writes nothing unless told to', async () => {
  const args = '{"tag":"cli","n":9007199254740993}';
  const plan = calling('submit_plan', `{"steps":[{"id":"w","tool":"m.write","arguments":${args}}]}`);
  tasks.script('note it', plan, concluding('Noted.\u001b[2J'));
  const asked = await tasks.daemon.run(['run', 'note', 'it']);
  expect(asked).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining(`WRITE m__write ${args}`) });
  expect(tasks.timesCalled('cli')).toBe(0);
  const approved = await tasks.daemon.run(/To approve: ohmcp (.*)/.exec(asked.stderr)[1].split(' '));
  expect(approved).toMatchObject({
    status: 0,
    stdout: 'Noted.\ufffd[2J\n',
    stderr: expect.stringContaining('w: completed'),
  });
  expect(tasks.mock.received('tools/call').at(-1).text).toContain(args);
});

test('only the owner starts a task', async () => {
  const reader = await tasks.daemon.connect('rpc', { token: 'reader' });
  await expect(reader.result('ohmcp/task.run', { task: 'x' })).rejects.toThrow('owner only');
});
