/** `x-mcp-header` marks the arguments that a modern HTTP request repeats as `Mcp-Param-*` headers. */
import { isObject } from '../support/collections.ts';

export interface ParamHeader {
  name: string;
  path: string[];
}

const TOKEN = /^[!#$%&'*+.^_`|~0-9A-Za-z-]+$/;
const DATA_KEYWORDS = new Set(['const', 'default', 'enum', 'examples']);

/** Throws on a mark that the specification forbids. */
export function paramHeadersOf(inputSchema: unknown): ParamHeader[] {
  const headers: ParamHeader[] = [];
  const visit = (schema: unknown, path: string[] | undefined): void => {
    if (Array.isArray(schema)) for (const item of schema) visit(item, undefined);
    if (!isObject(schema)) return;
    for (const [keyword, value] of Object.entries(schema)) {
      if (keyword === 'x-mcp-header') headers.push(checked(value, schema.type, path, headers));
      else if (keyword === 'properties' && isObject(value)) {
        for (const [name, property] of Object.entries(value)) visit(property, path && [...path, name]);
      } else if (!DATA_KEYWORDS.has(keyword)) visit(value, undefined);
    }
  };
  visit(inputSchema, []);
  return headers;
}

function checked(name: unknown, type: unknown, path: string[] | undefined, others: ParamHeader[]): ParamHeader {
  const mark = `x-mcp-header ${JSON.stringify(name)}`;
  if (typeof name !== 'string' || !TOKEN.test(name)) throw new Error(`${mark} is not a header name`);
  if (others.some((other) => other.name.toLowerCase() === name.toLowerCase())) throw new Error(`${mark} is repeated`);
  if (!path?.length || !['string', 'integer', 'boolean'].includes(type as string)) {
    throw new Error(`${mark} must mark a string, integer or boolean reached through "properties" alone`);
  }
  return { name, path };
}
