import type { Host } from '../host.ts';
import { Refusal, type RefusalReason } from '../protocol/errors.ts';
import { isInputRequired } from '../protocol/input.ts';
import type { Json } from '../protocol/json.ts';
import type { Emitter } from '../support/emitter.ts';
import { type Attempt, type Handler, OutdatedGrant } from './call.ts';

/** `failed` is a result with `isError`, and `error` a JSON-RPC error from the server. */
export type Outcome = 'ok' | 'failed' | 'error' | 'input-required' | RefusalReason;

export interface CallRecord {
  readonly attempt: Attempt;
  readonly outcome: Outcome;
  /** The result, or what was thrown. */
  readonly answer: unknown;
  readonly durationMs: number;
}

/** Reports every attempt, refused or not, to whoever keeps the log and the statistics. */
export function audit(host: Host, records: Emitter<CallRecord>, next: Handler<Attempt>): Handler<Attempt> {
  return async (attempt) => {
    const started = host.monotonic();
    try {
      const result = await next(attempt);
      records.emit({ attempt, outcome: outcomeOf(result), answer: result, durationMs: host.monotonic() - started });
      return result;
    } catch (error) {
      if (error instanceof OutdatedGrant) throw error;
      const outcome = error instanceof Refusal ? error.reason : 'error';
      records.emit({ attempt, outcome, answer: error, durationMs: host.monotonic() - started });
      throw error;
    }
  };
}

function outcomeOf(result: Json): Outcome {
  return result.value.isError === true ? 'failed' : isInputRequired(result) ? 'input-required' : 'ok';
}
