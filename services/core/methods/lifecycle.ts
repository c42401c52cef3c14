/** The opening of a conversation in each era, and what a client sets up for its length. */
import type { Broker } from '../broker.ts';
import { LIMITS } from '../limits.ts';
import { invalidParams } from '../protocol/errors.ts';
import { EMPTY, Json, withMeta } from '../protocol/json.ts';
import { formatNotification } from '../protocol/message.ts';
import { optional, required } from '../protocol/params.ts';
import { LEGACY_REVISIONS, META, NEWEST_LEGACY, REVISIONS } from '../protocol/revisions.ts';
import { LOG_LEVELS, type LogLevel, type ServerCapabilities, severity, TOPICS } from '../protocol/types.ts';
import type { Exchange } from '../session/exchange.ts';
import { Listener } from '../session/listener.ts';
import type { Session } from '../session/session.ts';
import { deferred, settlesWithin } from '../support/waiting.ts';

/** Servers come and go under a connection, so everything is offered from the start. */
const CAPABILITIES: ServerCapabilities = {
  tools: { listChanged: true },
  prompts: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  logging: {},
  completions: {},
};

/** Instructions can be given only once, so a handshake waits this long for servers that were never started before. */
const INSTRUCTIONS_WAIT_MS = 500;

export function addLifecycle({ methods }: Broker): void {
  methods.add('initialize', initialize, { era: 'legacy' });
  methods.add('ping', () => EMPTY, { era: 'legacy' });
  methods.add('logging/setLevel', setLevel, { era: 'legacy' });
  methods.add('server/discover', discover, { era: 'modern' });
  methods.add('subscriptions/listen', listen, { era: 'modern' });
}

async function initialize(params: Json, { session }: Exchange): Promise<Json> {
  const wanted = optional(params, 'protocolVersion', 'string') ?? '';
  const capabilities = optional(params, 'capabilities', 'object') ?? {};
  const protocolVersion = LEGACY_REVISIONS.includes(wanted) ? wanted : NEWEST_LEGACY;
  if (!session.isStateless) Object.assign(session, { revision: protocolVersion, capabilities });
  const instructions = await instructionsFor(session);
  if (session.isConnected) {
    session.listener ??= new Listener(session, TOPICS, (method, body) =>
      session.send(formatNotification(method, body)),
    );
  }
  return Json.of({ protocolVersion, capabilities: CAPABILITIES, serverInfo: session.broker.info, instructions });
}

async function discover(_: Json, { session }: Exchange): Promise<Json> {
  const instructions = await instructionsFor(session);
  return Json.of({ supportedVersions: REVISIONS, capabilities: CAPABILITIES, instructions });
}

async function instructionsFor(session: Session): Promise<string | undefined> {
  const unknown = session.view.servers.flatMap((server) => server.firstDiscovery ?? []);
  if (unknown.length > 0) await settlesWithin(session.broker.host, INSTRUCTIONS_WAIT_MS, Promise.all(unknown));
  const { view } = session;
  if (view.discovery === 'search') return undefined;
  const sections = view.servers.flatMap(({ prefix, knowledge }) => {
    const text = knowledge.info?.instructions;
    return text ? [prefix ? `# ${prefix}\n\n${text}` : text] : [];
  });
  return sections.join('\n\n') || undefined;
}

function setLevel(params: Json, { session }: Exchange): Json {
  const level = required(params, 'level', 'string');
  if (severity(level) < 0) throw invalidParams(`"level" must be one of ${LOG_LEVELS.join(', ')}`);
  if (!session.isStateless) session.logLevel = level as LogLevel;
  return EMPTY;
}

/** Stays open until the client cancels it or the broker stops. */
async function listen(params: Json, exchange: Exchange): Promise<Json> {
  const filter = Json.of(required(params, 'notifications', 'object'));
  const topics = TOPICS.filter((topic) => optional(filter, `${topic}ListChanged`, 'boolean'));
  const uris = optional(filter, 'resourceSubscriptions', 'array')?.map(String);
  if (uris && uris.length > LIMITS.subscriptionsPerListener) throw invalidParams('Too many "resourceSubscriptions"');

  const tag = { [META.subscriptionId]: Json.raw(exchange.request.id) };
  let early: [string, Json][] | undefined = [];
  const send = (method: string, body: Json): boolean =>
    early ? early.push([method, body]) > 0 : exchange.notify(method, withMeta(body, tag));
  const listener = new Listener(exchange.session, topics, send);
  const ended = deferred();
  const leave = exchange.session.broker.draining.on(ended.resolve);
  exchange.cancellation.on(ended.resolve);
  try {
    const outcomes = await Promise.allSettled((uris ?? []).map((uri) => listener.subscribe(uri, exchange)));
    const notifications = {
      ...Object.fromEntries(topics.map((topic) => [`${topic}ListChanged`, true])),
      resourceSubscriptions: uris?.filter((_, index) => outcomes[index]?.status === 'fulfilled'),
    };
    const held = early;
    early = undefined;
    const streams = send('notifications/subscriptions/acknowledged', Json.of({ notifications }));
    for (const [method, body] of held) send(method, body);
    if (streams) await ended.promise;
    return withMeta(EMPTY, tag);
  } finally {
    leave();
    listener.close();
  }
}
