/** A tool as a function's signature, which models read as well as JSON Schema at a third of the tokens. */
import type { Entry } from '../catalogue/entry.ts';
import type { JsonObject } from '../protocol/json.ts';
import type { ToolDefinition } from '../protocol/types.ts';
import { type Shape, shapeOf } from './shape.ts';
import { brief } from './wording.ts';

const DESCRIPTION_WIDTH = 100;
const NOTE_WIDTH = 80;

/** With `noted`, each required parameter's own description follows, since that is where formats are given. */
export function signatureOf({ alias, definition, traits }: Entry, noted: boolean): string {
  const { description, title, inputSchema } = definition.value as ToolDefinition;
  const shape = shapeOf(inputSchema);
  const head = [
    `${alias}(${members(shape)})`,
    traits.readOnly && '[read-only]',
    brief(description ?? title, DESCRIPTION_WIDTH),
  ];
  const notes = (noted ? (shape.required ?? []) : []).flatMap((name) => {
    const note = brief(
      (inputSchema.properties as Record<string, JsonObject | undefined> | undefined)?.[name]?.description,
      NOTE_WIDTH,
    );
    return note ? `\n  ${name}: ${note}` : [];
  });
  return head.filter(Boolean).join(' ') + notes.join('');
}

function members({ properties = {}, required = [] }: Shape): string {
  return Object.entries(properties)
    .map(([name, shape]) => `${name}${required.includes(name) ? '' : '?'}: ${typeOf(shape)}`)
    .join(', ');
}

function typeOf(shape: Shape): string {
  if (shape.enum) return shape.enum.map((choice) => JSON.stringify(choice)).join('|');
  if (shape.anyOf) return shape.anyOf.map(typeOf).join('|');
  if (shape.properties) return `{${members(shape)}}`;
  const item = shape.items ? typeOf(shape.items) : 'any';
  const array = /^[^{]*\|/.test(item) ? `(${item})[]` : `${item}[]`;
  return [shape.type ?? 'any']
    .flat()
    .map((type) => (type === 'array' ? array : type))
    .join('|');
}
