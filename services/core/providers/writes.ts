/**
 * Tells whether something read from a server can have changed since. It spans all of the server's instances,
 * because they may share files or an account.
 */
export class Writes {
  /** Moves on whenever anything may have changed. */
  generation = 0;
  private inFlight = 0;

  /** Whether a read that began at `generation` overlapped no write, and none has come since. */
  isUndisturbed(generation: number): boolean {
    return this.generation === generation && this.inFlight === 0;
  }

  outdate(): void {
    this.generation++;
  }

  begin(): void {
    this.generation++;
    this.inFlight++;
  }

  end(): void {
    this.generation++;
    this.inFlight--;
  }
}
