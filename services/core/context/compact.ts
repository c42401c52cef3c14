/**
 * Tools cut down to what a call needs: names, types, what is required, and short lists of choices. Calls are still
 * checked against the whole schema, which `schema_id` names.
 */
import type { Host } from '../host.ts';
import { canonical } from '../protocol/canonical.ts';
import { Json, type JsonObject } from '../protocol/json.ts';
import type { ToolDefinition } from '../protocol/types.ts';
import { isObject } from '../support/collections.ts';
import { pointerSegments } from './pointer.ts';
import { brief } from './wording.ts';

export interface Shape {
  type?: string | string[];
  enum?: unknown[];
  items?: Shape;
  anyOf?: Shape[];
  properties?: Record<string, Shape>;
  required?: string[];
}

const DESCRIPTION_WIDTH = 60;
const MAX_CHOICES_CHARS = 120;
/** These two end recursive references, and references that multiply at each level. */
const MAX_DEPTH = 6;
const MAX_NESTED_SHAPES = 200;

/** Fifty bits of a hash, in decimal: a tokenizer takes digits three at a time, and hexadecimal far worse. */
export function schemaIdOf(tool: Json, host: Host): string {
  const schemas = Json.object({ input: tool.get('inputSchema'), output: tool.get('outputSchema') });
  return String(Number.parseInt(host.sha256(canonical(schemas)).slice(0, 13), 16) % 1e15);
}

export function compactTool(name: string, tool: ToolDefinition, schemaId: string, readOnly: boolean): JsonObject {
  return {
    name,
    description: brief(tool.description ?? tool.title, DESCRIPTION_WIDTH) || undefined,
    inputSchema: shapeOf(tool.inputSchema),
    // Without its other hints a tool counts as the most dangerous kind.
    annotations: readOnly ? { readOnlyHint: true } : undefined,
    schema_id: schemaId,
  };
}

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
    const result: Shape = { type: schema.type as Shape['type'], enum: choicesOf(schema) };
    // Some models' APIs refuse an array without `items`.
    if ([schema.type].flat().includes('array')) result.items = shape(schema.items, needed, depth + 1);
    const required = Array.isArray(schema.required) ? schema.required.filter((key) => typeof key === 'string') : [];
    if (needed && isObject(schema.properties)) {
      result.properties = Object.fromEntries(
        Object.entries(schema.properties).map(([key, one]) => [key, shape(one, required.includes(key), depth + 1)]),
      );
      if (required.length > 0) result.required = required;
    }
    return result;
  }

  return { ...shape(root, true, 0), type: 'object' };
}

/** A schema together with what its local `$ref` and its `allOf` add. */
function merged(schema: JsonObject, root: JsonObject): JsonObject {
  const parts = [schema, ...(Array.isArray(schema.allOf) ? schema.allOf : [])].filter(isObject).flatMap((part) => {
    const path = String(part.$ref).startsWith('#') ? pointerSegments(String(part.$ref).slice(1)) : undefined;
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

function union(shapes: Shape[]): Shape {
  const [first = {}] = shapes;
  if (shapes.every((one) => one.enum && one.type === first.type)) {
    return { type: first.type, enum: choicesOf({ enum: shapes.flatMap((one) => one.enum) }) };
  }
  const distinct = [...new Map(shapes.map((one) => [JSON.stringify(one), one])).values()];
  return distinct.length === 1 ? first : { anyOf: distinct };
}

/** A number past 2^53 has lost digits by now, so such a list is left to the whole schema. */
function choicesOf(schema: JsonObject): unknown[] | undefined {
  const choices = schema.const === undefined ? schema.enum : [schema.const];
  if (!Array.isArray(choices) || choices.length === 0) return undefined;
  const isExact = choices.every((choice) => typeof choice !== 'number' || Math.abs(choice) <= Number.MAX_SAFE_INTEGER);
  return isExact && JSON.stringify(choices).length <= MAX_CHOICES_CHARS ? choices : undefined;
}
