import { methodNotFound, Refusal } from '../protocol/errors.ts';
import type { Json } from '../protocol/json.ts';
import { MODERN } from '../protocol/revisions.ts';
import type { Exchange } from '../session/exchange.ts';

export type MethodHandler = (params: Json, exchange: Exchange) => Json | Promise<Json>;

export interface MethodTerms {
  /** Who may call it, if not everyone. The owner is an approver too. */
  access?: 'owner' | 'approver';
  /** The era that has it, if not both. */
  era?: 'legacy' | 'modern';
}

/** Every method that a client can call. */
export class Methods {
  private readonly byName = new Map<string, MethodTerms & { handler: MethodHandler }>();

  add(name: string, handler: MethodHandler, { access, era }: MethodTerms = {}): void {
    this.byName.set(name, { access, era, handler });
  }

  addForOwner(handlers: Record<string, MethodHandler>): void {
    for (const [name, handler] of Object.entries(handlers)) this.add(name, handler, { access: 'owner' });
  }

  /** Puts a handler around the one that a method has. It sees clients' own requests, not those made on their behalf. */
  wrap(name: string, around: (next: MethodHandler) => MethodHandler): void {
    const method = this.byName.get(name);
    if (!method) throw methodNotFound(name);
    method.handler = around(method.handler);
  }

  handle(exchange: Exchange): Json | Promise<Json> {
    const { request, agent } = exchange;
    const method = this.byName.get(request.method);
    if (!method || (method.era && (method.era === 'modern') !== (exchange.revision === MODERN))) {
      throw methodNotFound(request.method);
    }
    if (method.access && !agent.isOwner && !(method.access === 'approver' && agent.settings.approve)) {
      exchange.session.broker.turnedAway.emit({ agent: agent.name, target: request.method, reason: 'denied' });
      throw new Refusal('denied', `${request.method} is for the owner only.`);
    }
    return method.handler(request.params, exchange);
  }
}
