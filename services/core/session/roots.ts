import type { Caller } from '../caller.ts';
import { EMPTY, Json } from '../protocol/json.ts';
import { getOrCreate } from '../support/collections.ts';
import type { Session } from './session.ts';

export const NO_ROOTS: Json = Json.of({ roots: [] });

export type RootsHolder = Pick<Caller, 'session' | 'capabilities' | 'ask'>;

/** By legacy session, or else by request: a modern client promises nothing from one request to the next. */
const known = new WeakMap<object, Promise<Json>>();

/** The caller's roots, as the result of `roots/list`. A client that cannot say has none. */
export function rootsOf(caller: RootsHolder): Promise<Json> {
  if (!caller.capabilities.roots) return Promise.resolve(NO_ROOTS);
  const memory = caller.session.listener ? caller.session : caller;
  return getOrCreate(known, memory, () =>
    caller.ask('roots/list', EMPTY).then(
      (result) => (Array.isArray(result.value.roots) ? Json.object({ roots: result.get('roots') }) : NO_ROOTS),
      () => {
        known.delete(memory);
        return NO_ROOTS;
      },
    ),
  );
}

/** A legacy session can be asked outside any request. */
export function asRootsHolder(session: Session): RootsHolder {
  return { session, capabilities: session.capabilities, ask: (method, params) => session.ask(method, params) };
}

export function forgetRoots(session: Session): void {
  known.delete(session);
}
