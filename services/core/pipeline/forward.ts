import type { Host } from '../host.ts';
import { LIMITS } from '../limits.ts';
import { cancelled, Refusal } from '../protocol/errors.ts';
import type { Json } from '../protocol/json.ts';
import type { Instance } from '../providers/instance.ts';
import { TransportError } from '../providers/provider.ts';
import { rootsOf } from '../session/roots.ts';
import { ignore, settlesWithin } from '../support/waiting.ts';
import { type Call, type Handler, OutdatedGrant } from './call.ts';

const LONGEST_STRAGGLE_MS = LIMITS.silenceMs;

/** Hands a call to its caller's instance. One that may have run is sent again only if that can do no harm. */
export function forward(host: Host): Handler {
  async function send(call: Call, isLastTry: boolean): Promise<Json> {
    const { caller, subscriber } = call;
    const { server, traits, name } = call.grant.entry;
    const roots = server.knowledge.usesRoots ? await rootsOf(caller) : undefined;
    // Its session may have ended while it waited, and nothing would then release an instance.
    if (caller.cancellation.cancelled) throw cancelled();
    const instance = server.pool.acquire(caller, roots);
    const enteredAt = host.monotonic();
    let failure: TransportError | undefined;
    let writing = false;
    instance.inFlight++;
    try {
      if (instance.state === 'starting') await started(instance, call);
      instance.serves(caller, traits.writes);
      writing = traits.writes;
      if (writing) server.writes.begin();
      return await (subscriber ? instance.subscriptions.add(name, subscriber) : instance.provider.request(call));
    } catch (error) {
      if (error instanceof TransportError) failure = error;
      if (writing && mayStillRun(error)) {
        // Until it must have finished, nothing read from the server can be trusted to stay true.
        writing = false;
        const over = server.definition.isChild ? instance.stopped : new Promise(ignore);
        void settlesWithin(host, LONGEST_STRAGGLE_MS, over).then(() => server.writes.end());
      }
      if (!failure) throw error;
    } finally {
      if (writing) server.writes.end();
      instance.leave(enteredAt, failure);
    }
    const harmless = failure.failure === 'unsent' || failure.failure === 'expired';
    if (!isLastTry && (harmless || (failure.failure === 'lost' && traits.repeatable))) return send(call, true);
    throw explain(failure, call, instance);
  }
  return (call) => send(call, false);
}

/** The stored catalogue is only a memory. The call must have been judged by what the server says now. */
async function started(instance: Instance, { caller, grant: { entry }, tool }: Call): Promise<void> {
  await instance.ready;
  if (caller.cancellation.cancelled) throw cancelled();
  if (tool && !entry.server.listingFor(caller.session).tools.some(({ text }) => text === tool.text)) {
    throw new OutdatedGrant();
  }
}

function mayStillRun(error: unknown): boolean {
  if (error instanceof Refusal) return error.reason === 'cancelled';
  return error instanceof TransportError && (error.failure === 'timeout' || error.failure === 'lost');
}

function explain({ failure, message }: TransportError, call: Call, { output }: Instance): Refusal {
  const { server, traits } = call.grant.entry;
  if (failure !== 'lost' && failure !== 'timeout') return server.unavailable(message, { output });
  const what = `Server "${server.name}" ${failure === 'timeout' ? 'timed out' : 'failed'}: ${message}.`;
  if (failure === 'lost' && traits.readOnly) return new Refusal('unavailable', what + output.quotation);
  const advice = traits.repeatable ? 'It is safe to repeat.' : 'Check before repeating it.';
  const unknown = `${what} The outcome is unknown: the call may have run. ${advice}`;
  return new Refusal('outcome-unknown', failure === 'lost' ? unknown + output.quotation : unknown);
}
