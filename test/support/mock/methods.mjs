// The mock's ordinary answers, drawn from its script.
import { MODERN, PREFIX } from './modern.mjs';

export const SERVER_INFO = { name: 'mock', version: '1.0.0' };
const CAPABILITIES = {
  tools: { listChanged: true },
  prompts: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  logging: {},
  completions: {},
};

const describe = ({ script }) => ({
  capabilities: script.capabilities ?? CAPABILITIES,
  instructions: script.instructions,
});

const list =
  (kind, defaults) =>
  ({ script, params }) => {
    const items = script[kind] ?? [];
    const start = Number(params.cursor ?? 0);
    const end = start + (script.pageSize ?? items.length);
    const page = items.slice(start, end).map(({ run, ...item }) => ({ ...item, ...defaults(item) }));
    return { [kind]: page, nextCursor: end < items.length ? String(end) : undefined };
  };
const withSchema = (item) => ('inputSchema' in item ? {} : { inputSchema: { type: 'object' } });
const withName = (item) => ({ name: item.name ?? item.uri ?? item.uriTemplate });

/** Runs an item, and gives a plain text the shape of a result. */
async function run(item, call, shape) {
  const result = (await item.run?.(call)) ?? 'done';
  return typeof result === 'string' ? shape(result) : result;
}

const named = (call, kind) =>
  call.script[kind]?.find(({ name }) => name === call.params.name) ?? call.fail(-32602, `Unknown: ${call.params.name}`);

function readResource(call) {
  const { uri } = call.params;
  const fits = ({ uriTemplate }) => new RegExp(`^${uriTemplate.replace(/\{.*?\}/g, '.+')}$`).test(uri);
  const item = call.script.resources?.find((item) => item.uri === uri) ?? call.script.resourceTemplates?.find(fits);
  if (!item) call.fail(call.modern ? -32602 : -32002, 'Resource not found', { uri });
  return run(item, call, (text) => ({ contents: [{ uri, mimeType: item.mimeType, text }] }));
}

const common = {
  'tools/list': list('tools', withSchema),
  'prompts/list': list('prompts', withName),
  'resources/list': list('resources', withName),
  'resources/templates/list': list('resourceTemplates', withName),
  'tools/call': (call) => run(named(call, 'tools'), call, (text) => ({ content: [{ type: 'text', text }] })),
  'prompts/get': (call) =>
    run(named(call, 'prompts'), call, (text) => ({ messages: [{ role: 'user', content: { type: 'text', text } }] })),
  'resources/read': readResource,
  'completion/complete': ({ params }) => ({ completion: { values: [`${params.argument.value}-completed`] } }),
};

export const legacyMethods = {
  ...common,
  initialize(call) {
    call.session.capabilities = call.params.capabilities;
    return { protocolVersion: call.script.version ?? '2025-11-25', serverInfo: SERVER_INFO, ...describe(call) };
  },
  ping: () => ({}),
  'logging/setLevel'({ session, params }) {
    session.logLevel = params.level;
    return {};
  },
  'resources/subscribe'({ session, params }) {
    session.subscriptions.add(params.uri);
    return {};
  },
  'resources/unsubscribe'({ session, params }) {
    session.subscriptions.delete(params.uri);
    return {};
  },
};

export const modernMethods = {
  ...common,
  'server/discover': (call) => ({ supportedVersions: [MODERN], ...describe(call) }),
  /** Stays open until it is cancelled, or a script calls its `end`. */
  'subscriptions/listen'(call) {
    const _meta = { [`${PREFIX}subscriptionId`]: call.id };
    const { notifications } = call.params;
    call.notify('notifications/subscriptions/acknowledged', { notifications, _meta });
    return new Promise((resolve) => {
      const listener = {
        notifications,
        notify: (method, params) => call.notify(method, { ...params, _meta }),
        end: () => call.state.listeners.delete(listener) && resolve({ _meta }),
      };
      call.state.listeners.add(listener);
      call.signal.addEventListener('abort', listener.end);
    });
  },
};
