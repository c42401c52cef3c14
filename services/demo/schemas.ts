/** Pieces of JSON Schema that keep their literal types, so that handlers are checked against them. */

export const STRING = { type: 'string' } as const;
export const NUMBER = { type: 'number' } as const;
export const BOOLEAN = { type: 'boolean' } as const;

export function text(description: string): { type: 'string'; description: string } {
  return { type: 'string', description };
}

/** An object that has all of `needed`, and may have any of `optional`. */
export function record<const Needed extends object, const Optional extends object = object>(
  needed: Needed,
  optional?: Optional,
): { type: 'object'; properties: Needed & Optional; required: (keyof Needed)[] } {
  const properties = { ...needed, ...(optional as Optional) };
  return { type: 'object', properties, required: Object.keys(needed) as (keyof Needed)[] };
}

export function listOf<const Item>(items: Item): { type: 'array'; items: Item } {
  return { type: 'array', items };
}
