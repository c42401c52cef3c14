/** Makes what the owner does on one daemon hold on all. A held call stays where it waits, and is decided from anywhere. */
import type { Broker } from '../../core/broker.ts';
import type { Agent } from '../../core/guard/agent.ts';
import { Json } from '../../core/protocol/json.ts';
import { formatRequest, readClientFrame, readServerFrame } from '../../core/protocol/message.ts';
import type { Exchange } from '../../core/session/exchange.ts';
import type { Session } from '../../core/session/session.ts';
import type { RateLimit } from '../../core/settings.ts';
import { getOrCreate } from '../../core/support/collections.ts';
import { StoredDocument } from '../../core/support/document.ts';
import type { Bus } from './bus.ts';
import { SharedDocuments } from './documents.ts';
import type { Link } from './link.ts';

const STORED_CHANGES = ['agents.add', 'agents.remove', 'servers.set', 'limits.set'];
/** What each daemon has its own of: instances, pinned tools and held calls. */
const REPEATED_EVERYWHERE = ['servers.restart', 'changes.accept', 'approvals.decide'];

/** A limit set while running holds for as long as the grant's own stays what it was. */
type SetLimit = [name: string, { granted: string; rateLimit?: RateLimit; maxInFlight: number }];

export function shareAdministration(broker: Broker, link: Link, bus: Bus): SharedDocuments {
  const { methods, agents, servers, host } = broker;
  const limits = new StoredDocument<SetLimit[]>(host.storage, 'limits');
  const grantedTo = ({ settings }: Agent): string => JSON.stringify([settings.rateLimit, settings.maxInFlight]);
  const applyLimits = (): void => {
    const set = new Map(limits.load());
    for (const agent of agents.all) {
      const limit = set.get(agent.name);
      if (limit?.granted === grantedTo(agent)) agent.limit(limit.rateLimit, limit.maxInFlight);
    }
  };
  agents.changed.on(applyLimits);
  methods.wrap('ohmcp/agents.remove', (next) => async (params, exchange) => {
    const result = await next(params, exchange);
    limits.save((limits.load() ?? []).filter(([name]) => name !== params.value.name));
    return result;
  });
  methods.wrap('ohmcp/limits.set', (next) => async (params, exchange) => {
    const result = await next(params, exchange);
    const agent = agents.all.find(({ name }) => name === params.value.agent) as Agent;
    const limit = { granted: grantedTo(agent), rateLimit: agent.rateLimit, maxInFlight: agent.maxInFlight };
    limits.save([...new Map(limits.load()).set(agent.name, limit)]);
    return result;
  });

  const documents = new SharedDocuments(link, bus, host, {
    agents: () => agents.reloadIssued(),
    switches: () => servers.reloadSwitches(),
    limits: applyLimits,
  });
  for (const name of STORED_CHANGES) {
    methods.wrap(`ohmcp/${name}`, (next) => (params, exchange) => documents.change(() => next(params, exchange)));
  }

  const { elsewhere, isRepeat } = repeater(broker, link, bus);
  for (const name of REPEATED_EVERYWHERE) {
    methods.wrap(`ohmcp/${name}`, (next) => async (params, exchange) => {
      if (isRepeat(exchange)) return next(params, exchange);
      const [other] = await elsewhere(exchange);
      try {
        return await next(params, exchange);
      } catch (error) {
        return other ?? Promise.reject(error);
      }
    });
  }
  methods.wrap('ohmcp/approvals.list', (next) => async (params, exchange) => {
    const lists = [await next(params, exchange), ...(isRepeat(exchange) ? [] : await elsewhere(exchange))];
    return Json.object({ approvals: Json.array(lists.flatMap((list) => list.get('approvals')?.items() ?? [])) });
  });
  shareApprovalNews(broker, bus);
  return documents;
}

/** An approver waits for word of a held call, whichever daemon holds it. */
function shareApprovalNews({ approvals }: Broker, bus: Bus): void {
  let isEcho = false;
  approvals.changed.on(() => isEcho || bus.tell('approvals', ''));
  bus.on('approvals', () => {
    isEcho = true;
    approvals.changed.emit();
    isEcho = false;
    return undefined;
  });
}

interface Repeater {
  /** Makes the same request, as the same agent, on the other daemons, and gives the results of those that had one. */
  elsewhere(exchange: Exchange): Promise<Json[]>;
  isRepeat(exchange: Exchange): boolean;
}

function repeater(broker: Broker, link: Link, bus: Bus): Repeater {
  const sessions = new WeakMap<Agent, Session>();
  bus.on('request', (text) => {
    const cut = text.indexOf('\n');
    const agent = broker.agents.named(JSON.parse(text.slice(0, cut)));
    const session = agent && getOrCreate(sessions, agent, () => broker.openSession(agent, {}));
    const frame = readClientFrame(text.slice(cut + 1));
    return session && new Promise((finish) => session.receive(frame, { send: () => false, finish }));
  });
  return {
    isRepeat: ({ agent, session }) => sessions.get(agent) === session,
    async elsewhere({ agent, request: { method, params } }) {
      // An app is known only to the daemon of its own device.
      if (agent.app) return [];
      const text = `${JSON.stringify(agent.name)}\n${formatRequest('1', method, params.with({ _meta: undefined }))}`;
      const answers = await link.require(method, () => bus.ask('request', text));
      return answers.map(readServerFrame).flatMap((frame) => (frame.kind === 'result' ? frame.result : []));
    },
  };
}
