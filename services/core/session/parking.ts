import type { Agent } from '../guard/agent.ts';
import type { Host } from '../host.ts';
import { LIMITS } from '../limits.ts';
import { canonical } from '../protocol/canonical.ts';
import { invalidParams } from '../protocol/errors.ts';
import { EMPTY } from '../protocol/json.ts';
import type { Request } from '../protocol/message.ts';
import { TARGET_PARAMETER } from '../protocol/revisions.ts';
import type { ModernExchange } from './modern-exchange.ts';

/** Calls that wait for a modern client's retry. A state is random, works once, and fits only its agent and request. */
export class Parking {
  private readonly parked = new Map<string, { exchange: ModernExchange; cancelExpiry(): void }>();
  /** Tells our states from those of a modern server, which pass through. */
  private prefix: string | undefined = undefined;

  constructor(private readonly host: Host) {}

  park(exchange: ModernExchange): string {
    this.prefix ??= this.host.randomId();
    const state = this.prefix + this.host.randomId();
    this.parked.set(state, { exchange, cancelExpiry: this.host.after(LIMITS.inputMs, () => exchange.cancel()) });
    exchange.cancellation.on(() => this.release(state));
    return state;
  }

  /** The call that `request` continues, if its state is one of ours. Throws if that state does not fit. */
  claim(request: Request, agent: Agent): ModernExchange | undefined {
    const state = request.params.value.requestState;
    if (typeof state !== 'string' || !this.prefix || !state.startsWith(this.prefix)) return undefined;
    const exchange = this.parked.get(state)?.exchange;
    if (exchange?.agent !== agent || subjectOf(exchange.request) !== subjectOf(request)) {
      throw invalidParams('"requestState" has expired, has been used, or belongs to another request');
    }
    this.release(state);
    return exchange;
  }

  private release(state: string): void {
    this.parked.get(state)?.cancelExpiry();
    this.parked.delete(state);
  }
}

function subjectOf({ method, params }: Request): string {
  const target = params.value[TARGET_PARAMETER.get(method) ?? ''];
  return JSON.stringify([method, target, canonical(params.get('arguments') ?? EMPTY)]);
}
