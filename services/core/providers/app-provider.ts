import type { Caller } from '../caller.ts';
import { LIMITS } from '../limits.ts';
import { CODES, RpcError } from '../protocol/errors.ts';
import { EMPTY, Json, withMeta } from '../protocol/json.ts';
import { META } from '../protocol/revisions.ts';
import type { Session } from '../session/session.ts';
import { Cancellation } from '../support/cancellation.ts';
import {
  type Provider,
  type ProviderContext,
  type ProviderInfo,
  type ProviderRequest,
  TransportError,
} from './provider.ts';

/** The tools that each of an agent's sessions offers. */
export type Offers = Map<Session, Json[]>;

/** Answers calls by passing them to the connected app that offered the tool, and tells it who is calling. */
export class AppProvider implements Provider {
  private lastToken = 0;

  constructor(
    private readonly offers: Offers,
    readonly context: ProviderContext,
  ) {}

  async start(): Promise<ProviderInfo> {
    return { capabilities: { tools: { listChanged: true } } };
  }

  async request({ method, params, caller }: ProviderRequest): Promise<Json> {
    // Where two sessions offer one name, the later has it.
    const latestFirst = [...this.offers].reverse();
    if (method === 'tools/list') return Json.object({ tools: Json.array(latestFirst.flatMap(([, tools]) => tools)) });
    if (!caller) return EMPTY;
    const [session] =
      latestFirst.find(([, tools]) => tools.some(({ value }) => value.name === params.value.name)) ?? [];
    if (!session) throw new TransportError('unsent', 'the app has withdrawn the tool');
    return this.call(session, params, caller);
  }

  async stop(): Promise<void> {}

  private async call(session: Session, params: Json, caller: Caller): Promise<Json> {
    const progressToken = caller.wantsProgress ? ++this.lastToken : undefined;
    const envelope = Object.fromEntries(Object.values(META).map((key) => [key, undefined]));
    const identity = { agent: caller.agent.name, ...caller.agent.app };
    const request = withMeta(params, { ...envelope, progressToken, 'ohmcp/caller': identity });
    const unwanted = new Cancellation();
    const { host } = session.broker;
    let cancelSilence = host.after(LIMITS.silenceMs, () => unwanted.cancel());
    caller.cancellation.on(() => unwanted.cancel());
    const leave = session.notified.on(({ method, params: progress }) => {
      if (method !== 'notifications/progress' || progress.value.progressToken !== progressToken) return;
      cancelSilence();
      cancelSilence = host.after(LIMITS.silenceMs, () => unwanted.cancel());
      caller.progress(progress);
    });
    try {
      const send = (text: string): boolean => session.send(text);
      return await session.questions.ask(
        'tools/call',
        request,
        send,
        LIMITS.silenceMs * LIMITS.deadlineFactor,
        unwanted,
      );
    } catch (error) {
      if (unwanted.cancelled && !caller.cancellation.cancelled)
        throw new TransportError('timeout', 'the app did not answer in time');
      const unanswered = error instanceof RpcError && error.code === CODES.unavailable;
      throw unanswered ? new TransportError(session.isClosed ? 'lost' : 'timeout', error.message) : error;
    } finally {
      cancelSilence();
      leave();
    }
  }
}
