import { guarded } from '../session/failures';

/**
 * Cancels the requests that were given it, and tells a tool's handler that its caller has gone.
 *
 * @syscap SystemCapability.AI.Ohmcp
 * @since 20
 */
export class CancelSignal {
  private callbacks: Set<() => void> | undefined = new Set();

  get cancelled(): boolean {
    return this.callbacks === undefined;
  }

  /** Cancels once. Later calls do nothing. */
  cancel(): void {
    const callbacks = this.callbacks;
    this.callbacks = undefined;
    callbacks?.forEach((callback) => {
      guarded(callback);
    });
  }

  /** Runs `callback` on cancellation, or now if that has happened. */
  on(_type: 'cancel', callback: () => void): void {
    if (this.callbacks === undefined) guarded(callback);
    else this.callbacks.add(callback);
  }

  /** Removes a callback that `on` added. */
  off(_type: 'cancel', callback: () => void): void {
    this.callbacks?.delete(callback);
  }
}
