// The listeners that an app adds with `on`.
import { badParameter, check, guarded } from './failures';

/** By the notification that fires each. */
export const LIST_EVENTS = new Map<string, string>([
  ['notifications/tools/list_changed', 'toolsChange'],
  ['notifications/resources/list_changed', 'resourcesChange'],
  ['notifications/prompts/list_changed', 'promptsChange'],
  ['notifications/ohmcp/approvals_changed', 'approvalsChange'],
]);
const TYPES = Array.from(LIST_EVENTS.values()).concat(['resourceUpdate', 'stateChange']);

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
