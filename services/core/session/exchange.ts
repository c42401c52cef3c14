import type { Caller } from '../caller.ts';
import type { Agent } from '../guard/agent.ts';
import { CODES, Refusal, RpcError } from '../protocol/errors.ts';
import type { Json } from '../protocol/json.ts';
import { formatError, formatNotification, formatResult, type Request } from '../protocol/message.ts';
import { metaOf } from '../protocol/revisions.ts';
import { type ClientCapabilities, type LogLevel, severity } from '../protocol/types.ts';
import { Cancellation } from '../support/cancellation.ts';
import type { Reply, ResultParts } from './reply.ts';
import type { Session } from './session.ts';

/** One request from a client, until it is answered. The subclasses are all that knows the client's era. */
export abstract class Exchange implements Caller {
  readonly agent: Agent;
  readonly cancellation = new Cancellation();

  constructor(
    readonly session: Session,
    public request: Request,
    /** Undefined once there is nobody to answer. */
    protected reply: Reply | undefined,
  ) {
    this.agent = session.agent;
  }

  abstract readonly revision: string;
  abstract readonly capabilities: ClientCapabilities;
  abstract readonly logLevel: LogLevel | undefined;
  abstract readonly retriesForInput: boolean;
  abstract ask(method: string, params: Json, key?: string, withdrawn?: Cancellation): Promise<Json>;
  protected abstract translate(result: Json): Json;
  protected abstract translateError(error: RpcError): RpcError | Json;

  get client(): object {
    return this.session.isStateless ? this : this.session;
  }

  get wantsProgress(): boolean {
    return metaOf(this.request.params)?.progressToken != null;
  }

  progress(params: Json): void {
    if (!this.wantsProgress) return;
    const progressToken = this.request.params.get('_meta')?.get('progressToken');
    this.notify('notifications/progress', params.with({ progressToken }));
  }

  log(params: Json): void {
    if (severity(params.value.level) >= severity(this.logLevel)) this.notify('notifications/message', params);
  }

  /** Sends a notification on this request's own stream. False if it has none. */
  notify(method: string, params: Json): boolean {
    return this.reply?.send(formatNotification(method, params)) ?? false;
  }

  succeed(result: Json, refusal?: RpcError): void {
    const parts = { id: this.request.id, result: this.translate(result) };
    this.finish(formatResult(parts.id, parts.result), refusal, parts);
  }

  fail(cause: unknown): void {
    if (this.cancellation.cancelled) return;
    if (!(cause instanceof RpcError)) {
      this.session.broker.host.log.error('A request failed', { method: this.request.method, err: cause });
      this.fail(new RpcError(CODES.internal, 'Internal error'));
    } else if (cause instanceof Refusal && cause.reason !== 'unknown' && this.request.method === 'tools/call') {
      this.succeed(cause.toolResult, cause);
    } else {
      const outcome = this.translateError(cause);
      if (outcome instanceof RpcError) this.finish(formatError(this.request.id, outcome), cause);
      else this.succeed(outcome);
    }
  }

  /** Stops the work. A client that cancelled gets no answer; one that did not is told `why`. */
  cancel(why?: RpcError): void {
    this.finish(why && formatError(this.request.id, why), why);
    this.cancellation.cancel();
  }

  protected finish(text: string | undefined, error?: RpcError, parts?: ResultParts): void {
    const { reply } = this;
    this.reply = undefined;
    this.session.open.take(this);
    reply?.finish(text, error, parts);
  }
}
