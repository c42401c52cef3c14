/** Legacy clients take only objects where the modern era allows any schema, and one offender spoils their list. */
import { Json } from '../protocol/json.ts';
import { isObject } from '../support/collections.ts';

export function toolForLegacy(tool: Json): Json {
  let result = tool;
  if (wrapsOutput(tool)) result = result.with({ outputSchema: wrapSchema(tool.get('outputSchema') as Json) });
  for (const key of ['inputSchema', 'outputSchema']) {
    const properties = (result.value[key] as { properties?: unknown } | null | undefined)?.properties;
    const booleans = Object.entries(isObject(properties) ? properties : {}).filter(([, s]) => typeof s === 'boolean');
    if (booleans.length === 0) continue;
    const objects = Object.fromEntries(booleans.map(([name, accepts]) => [name, accepts ? {} : { not: {} }]));
    const schema = result.get(key) as Json;
    result = result.with({ [key]: schema.with({ properties: schema.get('properties')?.with(objects) }) });
  }
  return result;
}

/** Puts structured content where `toolForLegacy` said that it would be. */
export function resultForLegacy(result: Json, tool: Json): Json {
  const structured = result.value.structuredContent;
  if (structured === undefined || (isObject(structured) && !wrapsOutput(tool))) return result;
  return result.with({ structuredContent: Json.object({ result: result.get('structuredContent') }) });
}

function wrapsOutput(tool: Json): boolean {
  const schema = tool.value.outputSchema as { type?: unknown } | null | undefined;
  return schema != null && schema.type !== 'object';
}

function wrapSchema(schema: Json): Json {
  // Under an `$id` of its own, a schema's references start from itself wherever it is put.
  const text = schema.value.$id
    ? schema.text
    : schema.text.replace(/("\$ref"\s*:\s*"#)(?=["/]|\\\/)/g, '$1/properties/result');
  const properties = Json.object({ result: Json.raw(text) });
  return Json.object({ $schema: schema.value.$schema, type: 'object', properties, required: ['result'] });
}
