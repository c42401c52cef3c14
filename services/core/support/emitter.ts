type Listener<T> = (event: T) => void;

/** One kind of event. Listeners may leave while it is being emitted. */
export class Emitter<T = void> {
  private listeners: readonly Listener<T>[] = [];

  /** Returns what removes the listener. */
  on(listener: Listener<T>): () => void {
    this.listeners = [...this.listeners, listener];
    return () => {
      this.listeners = this.listeners.filter((other) => other !== listener);
    };
  }

  emit(event: T): void {
    const { listeners } = this;
    // An indexed loop, because without a JIT an iterator costs more than the listeners do.
    for (let index = 0; index < listeners.length; index++) listeners[index]?.(event);
  }
}
