/** One malformed item makes strict clients reject the whole list, every other server's items included. */
import { messageOf } from '../protocol/errors.ts';
import { type Json, type JsonObject, mapItems } from '../protocol/json.ts';
import { paramHeadersOf } from '../protocol/param-headers.ts';
import { type Kind, LISTS } from '../protocol/types.ts';
import { isObject } from '../support/collections.ts';

type Test = (value: unknown) => boolean;

const isText: Test = (value) => typeof value === 'string';
const isFlag: Test = (value) => typeof value === 'boolean';
const listOf =
  (test: Test): Test =>
  (value) =>
    Array.isArray(value) && value.every(test);
/** Members may be absent, and those that are not named may be anything. */
const shaped =
  (members: Record<string, Test>): Test =>
  (value) =>
    isObject(value) && misfitOf(value, members) === undefined;
const named =
  (key: string, members: Record<string, Test>): Test =>
  (value) =>
    shaped(members)(value) && isText((value as JsonObject)[key]);

const isSchema = shaped({
  required: listOf(isText),
  properties: (value) => isObject(value) && Object.values(value).every((schema) => isObject(schema) || isFlag(schema)),
});

const HINTS = {
  title: isText,
  readOnlyHint: isFlag,
  destructiveHint: isFlag,
  idempotentHint: isFlag,
  openWorldHint: isFlag,
};
const AUDIENCE = { audience: listOf(isText), priority: Number.isFinite, lastModified: isText };
const ARGUMENT = { title: isText, description: isText, required: isFlag };
const COMMON = { name: isText, title: isText, description: isText, icons: listOf(named('src', {})), _meta: isObject };
const LOCATED = { ...COMMON, mimeType: isText, size: Number.isFinite, annotations: shaped(AUDIENCE) };

const MEMBERS: Record<Kind, Record<string, Test>> = {
  tools: { ...COMMON, inputSchema: isSchema, outputSchema: isSchema, annotations: shaped(HINTS), execution: isObject },
  prompts: { ...COMMON, arguments: listOf(named('name', ARGUMENT)) },
  resources: LOCATED,
  resourceTemplates: LOCATED,
};

/** Mends what has only one meaning: many serialisers write null for absent, and PHP writes `[]` for `{}`. */
export function mended(kind: Kind, item: Json): Json {
  if (!isObject(item.value) || !defectOf(kind, item)) return item;
  let result = withoutNulls(item, MEMBERS[kind]);
  const { annotations, inputSchema, name, uri, uriTemplate } = result.value;
  if (isObject(annotations)) {
    result = result.with({ annotations: withoutNulls(result.get('annotations') as Json, { ...HINTS, ...AUDIENCE }) });
  }
  if (isObject(inputSchema)) {
    const schema = withoutNulls(result.get('inputSchema') as Json, { required: isText, properties: isText });
    result = result.with({
      inputSchema: schema.get('properties')?.text === '[]' ? schema.with({ properties: {} }) : schema,
    });
  }
  if (name === undefined && MEMBERS[kind] === LOCATED) result = result.with({ name: uri ?? uriTemplate });
  return mapItems(result, 'arguments', (argument) => withoutNulls(argument, ARGUMENT));
}

export function defectOf(kind: Kind, item: Json): string | undefined {
  const { key } = LISTS[kind];
  const name = isObject(item.value) ? item.value[key] : undefined;
  if (typeof name !== 'string' || name === '') return `an item has no "${key}"`;
  const misfit = item.value.name === undefined ? 'name' : misfitOf(item.value, MEMBERS[kind]);
  if (misfit) return `the "${misfit}" of "${name}" is malformed`;
  if (kind !== 'tools') return undefined;
  const { inputSchema } = item.value;
  if (!isObject(inputSchema)) return `"${name}" has no "inputSchema"`;
  if ((inputSchema.type ?? 'object') !== 'object') return `the "inputSchema" of "${name}" is not of type "object"`;
  try {
    if (item.text.includes('x-mcp-header')) paramHeadersOf(inputSchema);
    return undefined;
  } catch (error) {
    return `in "${name}", ${messageOf(error)}`;
  }
}

function misfitOf(object: JsonObject, members: Record<string, Test>): string | undefined {
  return Object.keys(members).find((key) => object[key] !== undefined && !members[key]?.(object[key]));
}

function withoutNulls(object: Json, members: object): Json {
  const nulls = Object.keys(members).filter((key) => object.value[key] === null);
  return object.with(Object.fromEntries(nulls.map((key) => [key, undefined])));
}
