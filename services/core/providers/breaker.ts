import type { Tail } from './tail.ts';

const STRIKES_TO_OPEN = 3;
const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 30_000;
const SUSTAINED_UPTIME_MS = 10_000;

/** Spaces out attempts on a server that keeps failing. The first call after each pause is the probe. */
export class Breaker {
  /** What the last instance printed before it failed. */
  output: Tail | undefined = undefined;
  private strikes = 0;
  private struckAt = -Infinity;
  private crashed = false;
  private openUntil = 0;

  /** False spares the caller a look at the clock. */
  get hasOpened(): boolean {
    return this.openUntil > 0;
  }

  /** How long calls are still turned away. */
  pauseMs(now: number): number {
    return Math.max(0, Math.ceil(this.openUntil - now));
  }

  /** A request failed in transport. Those that were already under way at the last strike count as one. */
  requestFailed(startedAt: number, now: number): void {
    if (startedAt > this.struckAt) this.strike(now);
  }

  /** An instance failed to start, or ended by itself. */
  instanceFailed(uptimeMs: number, now: number): void {
    if (uptimeMs >= SUSTAINED_UPTIME_MS) this.strikes = 0;
    this.crashed = true;
    this.strike(now);
  }

  /** A server that answers once and then crashes has not recovered, so after a crash only time forgives. */
  succeeded(now: number): void {
    if (this.strikes === 0) return;
    this.openUntil = 0;
    if (this.crashed && now - this.struckAt < SUSTAINED_UPTIME_MS) return;
    this.strikes = 0;
    this.crashed = false;
  }

  private strike(now: number): void {
    this.struckAt = now;
    const excess = ++this.strikes - STRIKES_TO_OPEN;
    if (excess >= 0) this.openUntil = now + Math.min(FIRST_PAUSE_MS * 2 ** excess, LONGEST_PAUSE_MS);
  }
}
