import { closest, distance } from 'fastest-levenshtein';
import type { ToolDefinition } from '../../core/protocol/types.ts';
import { askDaemon } from '../ask-daemon.ts';

/** `server.tool` as it is listed. */
export function asListed(name: string): string {
  return name.replace('.', '__');
}

/** What to try in place of a name that is not a tool's. */
export async function adviceForUnknown(name: string): Promise<string> {
  const names = (await askDaemon<{ tools: ToolDefinition[] }>('tools/list')).value.tools.map((tool) => tool.name);
  const wanted = asListed(name);
  const withoutServer = names.find((listed) => listed.endsWith(`__${wanted}`));
  const nearest = names.length > 0 ? closest(wanted, names) : '';
  const guess = withoutServer ?? (distance(wanted, nearest) <= wanted.length / 3 ? nearest : undefined);
  return guess ? `Did you mean ${guess}?` : '`ohmcp tools` lists them.';
}
