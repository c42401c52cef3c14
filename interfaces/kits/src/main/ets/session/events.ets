// The listeners that an app adds with `on`.
import { badParameter, check, guarded } from './failures';

const TYPES = ['toolsChange', 'resourcesChange', 'promptsChange', 'resourceUpdate', 'stateChange'];

export class Events {
  private readonly listeners: Map<string, Set<Function>> = new Map();

  constructor() {
    for (const type of TYPES) this.listeners.set(type, new Set());
  }

  on(type: string, callback: Function): void {
    check(typeof callback === 'function', 'callback must be a function.');
    this.listenersOf(type).add(callback);
  }

  off(type: string, callback?: Function): void {
    if (callback === undefined) this.listenersOf(type).clear();
    else this.listenersOf(type).delete(callback);
  }

  emit(type: string, value?: string): void {
    for (const callback of Array.from(this.listenersOf(type))) guarded((): void => callback(value));
  }

  private listenersOf(type: string): Set<Function> {
    const listeners = this.listeners.get(type);
    if (listeners === undefined) throw badParameter(`type must be one of ${TYPES.join(', ')}.`);
    return listeners;
  }
}
