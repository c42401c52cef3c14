import { type Caller, onBehalfOf } from '../caller.ts';
import { cancelled } from '../protocol/errors.ts';
import type { Json } from '../protocol/json.ts';
import type { Generation } from './store.ts';

/** One read that equal calls share. It is cancelled only when the last of them leaves. */
export class Flight {
  readonly result: Promise<Json>;
  /** The server asked the first caller something, so the result is that caller's alone. */
  isPersonal = false;
  private readonly waiters = new Set<Caller>();
  private readonly carrier: Caller;

  constructor(
    first: Caller,
    private readonly generation: Generation,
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

  /** Whether a call that comes now may wait for it: not after a write, nor once all have left. */
  isOpenAt(generation: Generation | undefined): boolean {
    return generation === this.generation && !this.carrier.cancellation.cancelled;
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
