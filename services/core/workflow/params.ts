import { invalidParams } from '../protocol/errors.ts';
import type { Json } from '../protocol/json.ts';
import { optional, required } from '../protocol/params.ts';
import { WORKFLOW_LIMITS } from './limits.ts';

/** What a person has decided about steps that did not complete. */
export interface Decisions {
  readonly retry: readonly string[];
  readonly skip: readonly string[];
}

export function readId(params: Json): string {
  const id = required(params, 'id', 'string');
  if (id.length > 0 && id.length <= WORKFLOW_LIMITS.idChars) return id;
  throw invalidParams(`"id" must have from 1 to ${WORKFLOW_LIMITS.idChars} characters`);
}

export function readStrings(params: Json, key: string): string[] {
  const items = optional(params, key, 'array') ?? [];
  if (items.every((item) => typeof item === 'string')) return items;
  throw invalidParams(`"${key}" must hold only strings`);
}

export function readCount(params: Json, key: string): number | undefined {
  const count = optional(params, key, 'number');
  if (count === undefined || (Number.isInteger(count) && count > 0)) return count;
  throw invalidParams(`"${key}" must be a whole number above 0`);
}

export function readDecisions(params: Json): Decisions {
  return { retry: readStrings(params, 'retry'), skip: readStrings(params, 'skip') };
}
