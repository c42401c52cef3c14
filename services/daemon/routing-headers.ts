/** The headers in which a modern HTTP request repeats parts of its body, for the proxies on its way. */
import type { Json } from '../core/protocol/json.ts';
import { type ParamHeader, paramHeadersOf } from '../core/protocol/param-headers.ts';
import { TARGET_PARAMETER } from '../core/protocol/revisions.ts';
import { getOrCreate } from '../core/support/collections.ts';

const ENCODED = /^=\?base64\?(.*)\?=$/;
const PLAIN = /^(?:[!-~](?:[ -~]*[!-~])?)?$/;

interface Routed {
  readonly method: string;
  readonly params: Json;
  readonly tool?: Json | undefined;
}

const marks = new WeakMap<Json, ParamHeader[]>();

/** What the headers must say, by lower-case name. A marked argument that is absent has none. */
export function routedValues({ method, params, tool }: Routed): [header: string, value: Json<unknown> | undefined][] {
  const target = TARGET_PARAMETER.get(method);
  const values: ReturnType<typeof routedValues> = target ? [['mcp-name', params.get(target)]] : [];
  for (const { name, path } of tool ? getOrCreate(marks, tool, () => paramHeadersOf(tool.value.inputSchema)) : []) {
    const value = path.reduce((json: Json | undefined, key) => json?.get(key), params.get('arguments'));
    values.push([`mcp-param-${name.toLowerCase()}`, value?.value === null ? undefined : value]);
  }
  return values;
}

export function routingHeaders(request: Routed): Record<string, string> {
  const headers: Record<string, string> = { 'mcp-method': request.method };
  for (const [header, value] of routedValues(request)) if (value) headers[header] = encode(spell(value));
  return headers;
}

/** Whether a header says the same as the body. */
export function agrees(header: string | undefined, value: Json<unknown> | undefined): boolean {
  if (header === undefined || value === undefined) return header === value;
  const encoded = ENCODED.exec(header)?.[1];
  const text = encoded === undefined ? header : Buffer.from(encoded, 'base64').toString();
  if (encoded !== undefined && Buffer.from(text).toString('base64') !== encoded) return false;
  return text === spell(value) || (typeof value.value === 'number' && text !== '' && Number(text) === value.value);
}

function spell(json: Json<unknown>): string {
  return typeof json.value === 'string' ? json.value : json.text;
}

function encode(text: string): string {
  return PLAIN.test(text) && !ENCODED.test(text) ? text : `=?base64?${Buffer.from(text).toString('base64')}?=`;
}
