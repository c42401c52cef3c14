/** The parts of a tool's definition that say what it does. */
import { firstSentence } from '../context/wording.ts';
import type { ToolDefinition } from '../protocol/types.ts';
import { isObject } from '../support/collections.ts';

/** A tool under its server's own name for it. */
export interface ToolDocument {
  readonly server: string;
  readonly definition: ToolDefinition;
}

export type ToolText = Record<'name' | 'server' | 'summary' | 'details' | 'parameters' | 'parameterNotes', string>;

/** Past these, a field holds usage notes and examples, which cost time and blur what the tool is for. */
const MAX_DESCRIPTION_CHARS = 600;
const MAX_FIELD_CHARS = 1000;
const MAX_SCHEMA_DEPTH = 3;
/** A function word, which keeps the words on either side from being read as a phrase. */
const GAP = ' a ';

export function textOf({ server, definition }: ToolDocument): ToolText {
  const description = String(definition.description ?? '')
    .trim()
    .slice(0, MAX_DESCRIPTION_CHARS);
  const summary = firstSentence(description);
  const names: unknown[] = [];
  const notes: unknown[] = [];
  const visit = (schema: unknown, depth: number): void => {
    if (!isObject(schema) || depth > MAX_SCHEMA_DEPTH) return;
    notes.push(schema.description);
    if (Array.isArray(schema.enum)) for (const value of schema.enum) names.push(value);
    for (const [name, property] of Object.entries(isObject(schema.properties) ? schema.properties : {})) {
      names.push(name);
      visit(property, depth + 1);
    }
    visit(schema.items, depth + 1);
    if (Array.isArray(schema.anyOf)) for (const choice of schema.anyOf) visit(choice, depth + 1);
  };
  visit(definition.inputSchema, 0);
  return {
    name: joined([definition.name, definition.title ?? definition.annotations?.title]),
    server,
    summary,
    details: description.slice(summary.length),
    parameters: joined(names),
    parameterNotes: joined(notes),
  };
}

function joined(values: unknown[]): string {
  return values
    .filter((value) => typeof value === 'string')
    .join(GAP)
    .slice(0, MAX_FIELD_CHARS);
}
