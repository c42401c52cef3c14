/** Reads a request's parameters, and refuses the wrong type by name. */
import { isObject } from '../support/collections.ts';
import { invalidParams } from './errors.ts';
import type { Json, JsonObject } from './json.ts';

interface Types {
  string: string;
  number: number;
  boolean: boolean;
  object: JsonObject;
  array: unknown[];
}

export function required<K extends keyof Types>(params: Json, key: string, type: K): Types[K] {
  const value = params.value[key];
  const fits = type === 'object' ? isObject(value) : type === 'array' ? Array.isArray(value) : typeof value === type;
  if (!fits) throw invalidParams(`"${key}" must be ${/^[ao]/.test(type) ? 'an' : 'a'} ${type}`);
  return value as Types[K];
}

export function optional<K extends keyof Types>(params: Json, key: string, type: K): Types[K] | undefined {
  return params.value[key] == null ? undefined : required(params, key, type);
}
