// What the conformance suite asks of a server in both eras, written once on the package's public API.
import { setTimeout as sleep } from 'node:timers/promises';
import { createServer } from 'ohmcp';
import * as common from '../conformance/fixtures/common.mjs';
import legacy from '../conformance/fixtures/legacy.mjs';

const { form, sampling } = common;
const server = createServer({ name: 'conformance' });
const tool = (name, handler) => server.tools.add({ name: `test_${name}`, description: `Tests ${name}`, handler });
const asking = (name, handler) => tool(`input_required_result_${name}`, async (_, c) => report(await handler(c)));
const report = (answers) => `state-ok ${JSON.stringify(answers)}`;
const question = (field, type = 'string') => ({
  message: `Your ${field}?`,
  requestedSchema: form({ [field]: { type } }),
});
const capital = sampling('What is the capital of France?');

// The contents that the gateway's fixtures return, from handlers that use only the context.
const scripted = (run) => (args, context) =>
  run({
    args,
    sleep,
    progress: context.progress,
    log: context.log,
    ask: (method, params) => (method === 'elicitation/create' ? context.elicit(params) : context.sample(params)),
  });
for (const { run, ...described } of legacy.tools) server.tools.add({ ...described, handler: scripted(run) });
// The suite answers with these values, and an answer is held to its form.
const plain = { type: 'string', enum: ['option1', 'option2', 'option3'] };
const titled = ['value1', 'value2', 'value3'].map((value) => ({ const: value, title: value.toUpperCase() }));
const choices = form({
  untitledSingle: plain,
  titledSingle: { type: 'string', oneOf: titled },
  legacyEnum: { type: 'string', enum: ['opt1', 'opt2', 'opt3'], enumNames: ['One', 'Two', 'Three'] },
  untitledMulti: { type: 'array', items: plain },
  titledMulti: { type: 'array', items: { anyOf: titled } },
});
server.tools.remove('test_elicitation_sep1330_enums');
tool('elicitation_sep1330_enums', async (_, { elicit }) =>
  report(await elicit({ message: 'Choose.', requestedSchema: choices })),
);
for (const { run, ...described } of common.prompts) server.prompts.add({ ...described, handler: scripted(run) });
for (const { run, ...described } of common.resources) {
  server.resources.add({ ...described, read: () => run({ params: described }) });
}
server.resources.add({
  uriTemplate: 'test://template/{id}/data',
  description: 'Data by id',
  read: ({ id }) => ({ id }),
});

let added = 0;
tool('missing_capability', async (_, { sample }) => report(await sample(capital)));
tool('streaming_elicitation', async (_, { elicit }) => report(await elicit(question('name'), 'user_name')));
tool('logging_tool', (_, { log }) => log('info', 'A line for those who asked.'));
tool('trigger_tool_change', () => tool(`added_${++added}`, () => 'Added.'));
tool('trigger_prompt_change', () =>
  server.prompts.add({ name: `added_${++added}`, description: 'New', template: 'Hi' }),
);

asking('elicitation', ({ elicit }) => elicit(question('name'), 'user_name'));
asking('sampling', ({ sample }) => sample(capital, 'capital_question'));
asking('list_roots', ({ roots }) => roots('client_roots'));
asking('request_state', ({ elicit }) => elicit(question('ok', 'boolean'), 'confirm'));
asking('tampered_state', ({ elicit }) => elicit(question('ok', 'boolean'), 'confirm'));
asking('multiple_inputs', ({ elicit, sample, roots }) =>
  Promise.all([elicit(question('name'), 'user_name'), sample(capital, 'greeting'), roots('client_roots')]),
);
asking('multi_round', async ({ elicit }) => [
  await elicit(question('name'), 'step1'),
  await elicit(question('color'), 'step2'),
]);
asking('capabilities', ({ capabilities, elicit, sample }) =>
  Promise.all([capabilities.sampling && sample(capital), capabilities.elicitation && elicit(question('name'))]),
);
server.prompts.add({
  name: 'test_input_required_result_prompt',
  description: 'Needs input from the client',
  handler: async (_, { elicit }) => report(await elicit(question('context'), 'user_context')),
});

console.log((await server.start({ port: 0, anonymous: true })).url);
