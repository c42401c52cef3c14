import { closest, distance } from 'fastest-levenshtein';
import type { ToolDefinition } from '../../core/protocol/types.ts';

/** `server.tool` as it is listed. */
export function asListed(name: string): string {
  return name.replace('.', '__');
}

/** What to try in place of a name that is not a tool's. */
export function adviceForUnknown(name: string, tools: readonly ToolDefinition[]): string {
  const names = tools.map((tool) => tool.name);
  const wanted = asListed(name);
  const withoutServer = names.find((listed) => listed.endsWith(`__${wanted}`));
  const nearest = names.length > 0 ? closest(wanted, names) : '';
  const guess = withoutServer ?? (distance(wanted, nearest) <= wanted.length / 3 ? nearest : undefined);
  return guess ? `Did you mean ${guess}?` : '`ohmcp tools` lists them.';
}
