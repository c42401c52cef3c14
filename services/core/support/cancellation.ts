/** An abort signal that costs nothing until it is used. The platform's own costs more than a whole call. */
export class Cancellation {
  cancelled = false;
  private listeners: (() => void)[] | undefined = undefined;

  /** Calls `listener` on cancellation, at once if that has already happened. */
  on(listener: () => void): void {
    if (this.cancelled) listener();
    else if (this.listeners) this.listeners.push(listener);
    else this.listeners = [listener];
  }

  cancel(): void {
    if (this.cancelled) return;
    this.cancelled = true;
    for (const listener of this.listeners ?? []) listener();
    this.listeners = undefined;
  }
}
