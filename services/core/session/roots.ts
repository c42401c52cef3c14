import type { Caller } from '../caller.ts';
import { EMPTY, Json } from '../protocol/json.ts';
import { getOrCreate } from '../support/collections.ts';
import type { Session } from './session.ts';

export const NO_ROOTS: Json = Json.of({ roots: [] });

/** By legacy session, or else by request: a modern client promises nothing from one request to the next. */
const known = new WeakMap<object, Promise<Json>>();

/** The caller's roots, as the result of `roots/list`. A client that cannot say has none. */
export function rootsOf(caller: Caller): Promise<Json> {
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

export function forgetRoots(session: Session): void {
  known.delete(session);
}
