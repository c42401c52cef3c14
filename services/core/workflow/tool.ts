import type { ToolDefinition } from '../protocol/types.ts';

export const REFERENCE_HELP =
  'Anywhere in arguments, {"$from": "stepId", "path": "/structuredContent/city"} stands for that JSON Pointer into ' +
  'the result of another step. A path may go on into JSON text: "/content/0/text/city".';

export const STEPS_SCHEMA = {
  type: 'array',
  items: {
    type: 'object',
    properties: {
      id: { type: 'string' },
      tool: { type: 'string' },
      arguments: { type: 'object' },
      after: { type: 'array', items: { type: 'string' }, description: 'Steps that must complete first.' },
    },
    required: ['id', 'tool'],
  },
};

export const RUN_WORKFLOW: ToolDefinition = {
  name: 'run_workflow',
  description: `Makes many tool calls in one request. Steps run in parallel unless one needs another. ${REFERENCE_HELP}`,
  inputSchema: {
    type: 'object',
    properties: {
      steps: STEPS_SCHEMA,
      outputs: { type: 'object', description: 'Return only these, in place of every result: a $from for each name.' },
      id: { type: 'string', description: 'A workflow sent again under the same id is not run again.' },
    },
    required: ['steps'],
  },
};
