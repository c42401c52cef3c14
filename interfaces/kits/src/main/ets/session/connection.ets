// A session's succession of links. Between two of them it holds new requests, and tries again with growing pauses.
import { ErrorCode } from '../api/error-code';
import type { SessionState } from '../api/session';
import type { OpenChannel } from '../channel/channel';
import { Failure } from './failures';
import { Link, type LinkOwner } from './link';
import { Request } from './request';
import { type Message, notification } from './wire';

const INITIALIZE =
  '"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"@ohos/ohmcp","version":"0.1.0"}';
const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 3000;
/** Unanswered requests of one session. More than this is a loop that forgot to wait. */
const MAX_REQUESTS = 10000;
/** Failures to connect that no later attempt would cure. */
const FINAL_CODES: number[] = [ErrorCode.PERMISSION_DENIED, ErrorCode.BAD_PARAMETER, ErrorCode.UNSUPPORTED];

export interface ConnectionOwner {
  onMessage(link: Link, message: Message): void;
  /** The requests that give a new link what the last one had. Their failure does not fail the link. */
  restore(): Request[];
  onState(state: SessionState): void;
}

export class Connection implements LinkOwner {
  state: SessionState = 'reconnecting';
  private readonly owner: ConnectionOwner;
  private readonly openChannel: OpenChannel;
  private readonly waitMs: number;
  private link?: Link;
  /** Requests that wait for a link, each with the timer that ends its wait. */
  private readonly held: Map<Request, number> = new Map();
  private pauseMs: number = FIRST_PAUSE_MS;
  private retryTimer?: number;
  private lastFailure: string = 'The service did not answer.';

  constructor(owner: ConnectionOwner, openChannel: OpenChannel, waitMs: number) {
    this.owner = owner;
    this.openChannel = openChannel;
    this.waitMs = waitMs;
  }

  /** Resolves when the service first answers. */
  async start(): Promise<void> {
    const answered = this.send(new Request('ping', ''));
    this.attempt();
    try {
      await answered;
    } catch (error) {
      this.close();
      throw error as Error;
    }
  }

  send(request: Request): Promise<Object> {
    if (this.state === 'closed') request.fail(closed());
    else if (this.held.size + (this.link?.load ?? 0) >= MAX_REQUESTS) {
      request.fail(new Failure(ErrorCode.RATE_LIMITED, `The session has ${MAX_REQUESTS} unanswered requests.`));
    } else if (this.state === 'connected') this.link?.request(request);
    else this.hold(request);
    return request.outcome;
  }

  close(error: Failure = closed()): void {
    if (this.state === 'closed') return;
    if (this.retryTimer !== undefined) clearTimeout(this.retryTimer);
    for (const request of this.takeHeld().concat(this.link?.close(error) ?? [])) request.fail(error);
    this.link = undefined;
    this.enter('closed');
  }

  onMessage(link: Link, message: Message): void {
    this.owner.onMessage(link, message);
  }

  onLost(unsent: Request[], error: Failure): void {
    if (this.state !== 'connected') {
      for (const request of unsent) request.fail(error);
      return;
    }
    for (const request of unsent) this.hold(request);
    this.pauseMs = FIRST_PAUSE_MS;
    this.retryLater();
    this.enter('reconnecting');
  }

  private async attempt(): Promise<void> {
    const link = new Link(this);
    this.link = link;
    try {
      await link.open(this.openChannel);
      await link.request(new Request('initialize', INITIALIZE));
      link.post(notification('notifications/initialized', '{}'));
      await Promise.all(this.owner.restore().map((request) => link.request(request).catch(warnNotRestored)));
    } catch (error) {
      link.close(error as Failure);
    }
    if (this.link !== link) return;
    if (link.end === undefined) {
      for (const request of this.takeHeld()) link.request(request);
      this.enter('connected');
    } else if (FINAL_CODES.includes(link.end.code)) this.close(link.end);
    else {
      this.lastFailure = link.end.message;
      this.retryLater();
    }
  }

  private retryLater(): void {
    // Spread out, because every app on the device lost the service in the same moment.
    this.retryTimer = setTimeout(() => this.attempt(), this.pauseMs * (0.5 + Math.random() / 2));
    this.pauseMs = Math.min(this.pauseMs * 2, LONGEST_PAUSE_MS);
  }

  private hold(request: Request): void {
    const timer = setTimeout(() => {
      this.held.delete(request);
      request.fail(new Failure(ErrorCode.SERVICE_UNAVAILABLE, this.lastFailure));
    }, this.waitMs);
    this.held.set(request, timer);
    request.onAbandon = (): void => {
      clearTimeout(timer);
      this.held.delete(request);
    };
  }

  private takeHeld(): Request[] {
    const requests = Array.from(this.held.keys());
    this.held.forEach((timer) => {
      clearTimeout(timer);
    });
    this.held.clear();
    return requests;
  }

  private enter(state: SessionState): void {
    this.state = state;
    this.owner.onState(state);
  }
}

function closed(): Failure {
  return new Failure(ErrorCode.CLOSED, 'The session is closed.');
}

function warnNotRestored(error: Error): void {
  console.warn(`ohmcp: a tool or a subscription was not restored: ${error.message}`);
}
