/** The outline of an input schema, with no references left in it. Any schema gives one, however odd or hostile. */
import { percentDecoded } from '../guard/uri.ts';
import type { JsonObject } from '../protocol/json.ts';
import { isObject } from '../support/collections.ts';
import { pointerSegments } from './pointer.ts';

export interface Shape {
  type?: string | string[];
  enum?: unknown[];
  items?: Shape;
  anyOf?: Shape[];
  properties?: Record<string, Shape>;
  required?: string[];
}

const TYPES = new Set<unknown>(['string', 'number', 'integer', 'boolean', 'object', 'array', 'null']);
const MAX_CHOICES_CHARS = 120;
/** These two end recursive references, and references that multiply at each level. */
const MAX_DEPTH = 6;
const MAX_NESTED_SHAPES = 200;

/** Every parameter with its type. The members of an object are spelled out only where the call must supply it. */
export function shapeOf(root: JsonObject): Shape {
  let budget = MAX_NESTED_SHAPES;

  function shape(given: unknown, needed: boolean, depth: number): Shape {
    if (!isObject(given) || depth > MAX_DEPTH || (depth > 1 && --budget < 0)) return {};
    const schema = merged(given, root);
    const alternatives = schema.anyOf ?? schema.oneOf;
    if (depth > 0 && schema.type === undefined && Array.isArray(alternatives)) {
      const shapes = alternatives.map((one) => shape(one, needed, depth + 1)).filter(({ type }) => type !== 'null');
      return union(shapes);
    }
    const result: Shape = { type: typeOf(schema), enum: choicesOf(schema) };
    // Some models' APIs refuse an array without `items`.
    if ([schema.type].flat().includes('array')) result.items = shape(schema.items, needed, depth + 1);
    const required = Array.isArray(schema.required)
      ? [...new Set(schema.required)].filter((key) => typeof key === 'string')
      : [];
    if (needed && isObject(schema.properties)) {
      result.properties = Object.fromEntries(
        Object.entries(schema.properties).map(([key, one]) => [key, shape(one, required.includes(key), depth + 1)]),
      );
      if (required.length > 0) result.required = required;
    }
    return result;
  }

  // Many clients refuse alternatives at the root, so their parameters are all offered, as optional ones.
  const forms = [root.anyOf ?? root.oneOf]
    .flat()
    .filter(isObject)
    .map((form) => ({ properties: merged(form, root).properties }));
  return { ...shape(forms.length > 0 ? { allOf: [merged(root, root), ...forms] } : root, true, 0), type: 'object' };
}

/** A schema together with what its local `$ref` and its `allOf` add. */
function merged(schema: JsonObject, root: JsonObject): JsonObject {
  const parts = [schema, ...(Array.isArray(schema.allOf) ? schema.allOf : [])].filter(isObject).flatMap((part) => {
    const { $ref } = part;
    const isLocal = typeof $ref === 'string' && $ref.startsWith('#');
    const path = isLocal ? pointerSegments(percentDecoded($ref.slice(1))) : undefined;
    const target = path?.reduce<unknown>((parent, key) => (parent as JsonObject | undefined)?.[key], root);
    return isObject(target) ? [part, target] : [part];
  });
  if (parts.length === 1) return schema;
  const properties = parts.flatMap((part) => (isObject(part.properties) ? Object.entries(part.properties) : []));
  return Object.assign({}, ...parts.toReversed(), {
    properties: properties.length > 0 ? Object.fromEntries(properties) : undefined,
    required: [...new Set(parts.flatMap((part) => part.required ?? []))],
  });
}

function typeOf({ type }: JsonObject): Shape['type'] {
  const known = [...new Set([type].flat())].filter((name): name is string => TYPES.has(name));
  return Array.isArray(type) && known.length > 0 ? known : known[0];
}

function union(shapes: Shape[]): Shape {
  const [first = {}] = shapes;
  if (shapes.every((one) => one.enum && one.type === first.type)) {
    return { type: first.type, enum: choicesOf({ enum: shapes.flatMap((one) => one.enum) }) };
  }
  const anyOf = distinct(shapes);
  return anyOf.length <= 1 ? first : { anyOf };
}

function distinct<T>(values: T[]): T[] {
  return [...new Map(values.map((value) => [JSON.stringify(value), value])).values()];
}

/** A number past 2^53 has lost digits by now, so such a list is left to the whole schema. */
function choicesOf(schema: JsonObject): unknown[] | undefined {
  const given = schema.const === undefined ? schema.enum : [schema.const];
  if (!Array.isArray(given) || given.length === 0) return undefined;
  const choices = distinct(given);
  const isExact = choices.every((choice) => typeof choice !== 'number' || Math.abs(choice) <= Number.MAX_SAFE_INTEGER);
  return isExact && JSON.stringify(choices).length <= MAX_CHOICES_CHARS ? choices : undefined;
}
