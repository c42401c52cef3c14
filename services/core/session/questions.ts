import type { Host } from '../host.ts';
import { CODES, cancelled, RpcError } from '../protocol/errors.ts';
import { Json } from '../protocol/json.ts';
import { formatNotification, formatRequest, type Id, type Response } from '../protocol/message.ts';
import type { Cancellation } from '../support/cancellation.ts';
import type { Outlet } from './reply.ts';

/** The requests that the broker has sent to one legacy client. */
export class Questions {
  private readonly waiting = new Map<Id, (outcome: Json | RpcError) => void>();
  private lastId = 0;

  constructor(private readonly host: Host) {}

  ask(method: string, params: Json, send: Outlet, timeoutMs: number, withdrawn?: Cancellation): Promise<Json> {
    return new Promise((resolve, reject) => {
      const id = `${++this.lastId}`;
      const withdraw = (error: RpcError): void => {
        if (this.settle(id, error))
          send(formatNotification('notifications/cancelled', Json.of({ requestId: Number(id) })));
      };
      const cancelTimeout = this.host.after(timeoutMs, () => withdraw(unanswered('The client did not answer in time')));
      this.waiting.set(id, (outcome) => {
        cancelTimeout();
        if (outcome instanceof RpcError) reject(outcome);
        else resolve(outcome);
      });
      if (!send(formatRequest(id, method, params)))
        this.settle(id, unanswered('The client has no stream open to ask on'));
      withdrawn?.on(() => withdraw(cancelled()));
    });
  }

  answered(response: Response): void {
    this.settle(response.id, response.kind === 'result' ? response.result : response.error);
  }

  close(): void {
    for (const id of this.waiting.keys()) this.settle(id, unanswered('The client has left'));
  }

  private settle(id: Id, outcome: Json | RpcError): boolean {
    this.waiting.get(id)?.(outcome);
    return this.waiting.delete(id);
  }
}

function unanswered(why: string): RpcError {
  return new RpcError(CODES.unavailable, why);
}
