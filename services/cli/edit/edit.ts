import type { JsonObject } from '../../core/protocol/json.ts';
import { isObject } from '../../core/support/collections.ts';

/** Sets the member at `path`, or removes it if `value` is undefined. */
export interface Edit {
  path: string[];
  value: unknown;
  /** An earlier text of the file, from which the value is copied with its comments where the syntax allows. */
  from?: string;
}

export function valueAt(root: unknown, path: readonly string[]): unknown {
  return path.reduce((node, key) => (isObject(node) && Object.hasOwn(node, key) ? node[key] : undefined), root);
}

/** The object at `path`, or an empty one. */
export function objectAt(root: unknown, path: readonly string[]): JsonObject {
  const value = valueAt(root, path);
  return isObject(value) ? value : {};
}

/** What an edit must make of a value. */
export function withValue(root: unknown, [key, ...rest]: readonly string[], value: unknown): unknown {
  return key === undefined ? value : { ...objectAt(root, []), [key]: withValue(valueAt(root, [key]), rest, value) };
}

export function lineEndOf(text: string): string {
  return /\r\n|\r|\n/.exec(text)?.[0] ?? '\n';
}
