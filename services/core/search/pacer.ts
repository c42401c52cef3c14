/** Does long work in slices, so that other callers are served in between. */
import type { Host } from '../host.ts';

const SLICE_MS = 20;
const STEPS_BETWEEN_LOOKS = 32;

export class Pacer {
  private sliceEnd: number;

  constructor(private readonly clock: Pick<Host, 'monotonic' | 'after'>) {
    this.sliceEnd = clock.monotonic() + SLICE_MS;
  }

  /** Runs `step` for each number below `count`, in order. */
  async repeat(count: number, step: (place: number) => void): Promise<void> {
    for (let place = 0; place < count; place++) {
      step(place);
      if (place % STEPS_BETWEEN_LOOKS > 0 || this.clock.monotonic() < this.sliceEnd) continue;
      await new Promise<void>((resolve) => this.clock.after(0, resolve));
      this.sliceEnd = this.clock.monotonic() + SLICE_MS;
    }
  }
}
