import { type Caller, onBehalfOf } from '../caller.ts';
import { cancelled } from '../protocol/errors.ts';
import type { Json } from '../protocol/json.ts';

/** One read that equal calls share. It is cancelled only when the last of them leaves. */
export class Flight {
  readonly result: Promise<Json>;
  /** The server asked the first caller something, so the result is that caller's alone. */
  isPersonal = false;
  private readonly waiters = new Set<Caller>();
  private readonly carrier: Caller;

  constructor(
    first: Caller,
    /** Of the server's writes, when it began. */
    readonly generation: number,
    run: (carrier: Caller) => Promise<Json>,
  ) {
    this.carrier = onBehalfOf(first, {
      retriesForInput: first.retriesForInput,
      progress: (params) => {
        for (const waiter of this.waiters) waiter.progress(params);
      },
      ask: (...question) => {
        this.isPersonal = true;
        return first.ask(...question);
      },
    });
    this.waiters.add(first);
    this.result = run(this.carrier);
  }

  get isAbandoned(): boolean {
    return this.carrier.cancellation.cancelled;
  }

  wait(caller: Caller): Promise<Json> {
    this.waiters.add(caller);
    return new Promise((resolve, reject) => {
      this.result.then(resolve, reject);
      caller.cancellation.on(() => {
        this.waiters.delete(caller);
        if (this.waiters.size === 0) this.carrier.cancellation.cancel();
        reject(cancelled());
      });
    });
  }
}
