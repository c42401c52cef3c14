import type { Agent } from './guard/agent.ts';
import type { Json } from './protocol/json.ts';
import type { Request } from './protocol/message.ts';
import type { ClientCapabilities, LogLevel } from './protocol/types.ts';
import type { Session } from './session/session.ts';
import { Cancellation } from './support/cancellation.ts';

/** The way back to whoever made one request, the same in both eras. */
export interface Requester {
  readonly capabilities: ClientCapabilities;
  readonly logLevel: LogLevel | undefined;
  readonly cancellation: Cancellation;
  /** The program that could answer a question that names no request; none if the request is the broker's own. */
  readonly client: object | undefined;
  readonly wantsProgress: boolean;
  /** Whether it may be handed `input_required`, and will then send its request again. */
  readonly retriesForInput: boolean;
  /** Takes the parameters of `notifications/progress`, and supplies the token. */
  progress(params: Json): void;
  /** Takes the parameters of `notifications/message`. */
  log(params: Json): void;
  /** Sampling, elicitation or roots. `key` names the question to a modern client. */
  ask(method: string, params: Json, key?: string, withdrawn?: Cancellation): Promise<Json>;
}

/** A requester with an identity. */
export interface Caller extends Requester {
  readonly agent: Agent;
  readonly session: Session;
  /** The client's request that this is, or is made for. */
  readonly request?: Request;
}

/**
 * A request made on behalf of `parent`, such as a workflow step. It has a cancellation of its own, which its maker
 * triggers, and its questions go to the parent's client.
 */
export function onBehalfOf(parent: Caller, overrides: Partial<Requester> = {}): Caller {
  return {
    agent: parent.agent,
    session: parent.session,
    request: parent.request,
    client: parent.client,
    capabilities: parent.capabilities,
    logLevel: parent.logLevel,
    cancellation: new Cancellation(),
    wantsProgress: parent.wantsProgress,
    retriesForInput: false,
    progress: (params) => parent.progress(params),
    log: (params) => parent.log(params),
    ask: (...question) => parent.ask(...question),
    ...overrides,
  };
}
