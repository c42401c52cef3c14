import { Emitter } from '../support/emitter.ts';

/** Shared by all servers, so that no generation is ever seen twice. */
let lastGeneration = 0;

/**
 * Tells whether something read from a server can have changed since. It spans all of the server's instances,
 * because they may share files or an account.
 */
export class Writes {
  /** Emitted when something may have changed and no write is in flight any more. */
  readonly settled = new Emitter();
  private latest = ++lastGeneration;
  private inFlight = 0;

  /** The same for as long as nothing can have changed. Undefined during a write. */
  get generation(): number | undefined {
    return this.inFlight === 0 ? this.latest : undefined;
  }

  outdate(): void {
    this.latest = ++lastGeneration;
    if (this.inFlight === 0) this.settled.emit();
  }

  begin(): void {
    this.inFlight++;
  }

  end(): void {
    this.inFlight--;
    this.outdate();
  }
}
