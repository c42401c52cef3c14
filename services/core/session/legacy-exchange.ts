import { errorForLegacy, toLegacy } from '../bridge/results.ts';
import type { RpcError } from '../protocol/errors.ts';
import type { Json } from '../protocol/json.ts';
import type { ClientCapabilities, LogLevel } from '../protocol/types.ts';
import type { Cancellation } from '../support/cancellation.ts';
import { Exchange } from './exchange.ts';

/** A request from a client that settled its terms in a handshake, or sent none. */
export class LegacyExchange extends Exchange {
  get revision(): string {
    return this.session.revision;
  }

  get capabilities(): ClientCapabilities {
    return this.session.capabilities;
  }

  get logLevel(): LogLevel | undefined {
    return this.session.logLevel;
  }

  get retriesForInput(): boolean {
    return false;
  }

  ask(method: string, params: Json, _key?: string, withdrawn?: Cancellation): Promise<Json> {
    return this.session.ask(method, params, this.reply, withdrawn ?? (this.reply && this.cancellation));
  }

  protected translate(result: Json): Json {
    return toLegacy(result, this.session.revision);
  }

  protected translateError(error: RpcError): RpcError {
    return errorForLegacy(error, this.request.method);
  }
}
