import type { ServerState, ServerStatus } from '../../core/admin/servers.ts';
import { type Colour, paint } from '../terminal/colour.ts';
import { table } from '../terminal/table.ts';
import { duration, indent, oneLine, plain } from '../terminal/text.ts';

const STDERR_LINES = 5;
const COLOURS: Partial<Record<ServerState, Colour>> = {
  running: 'green',
  starting: 'yellow',
  failed: 'red',
  disabled: 'dim',
};

/** A row for each server, and under them what is wrong with any. */
export function serverTable(servers: readonly ServerStatus[]): string {
  if (servers.length === 0) return 'There are no servers. Add some with `ohmcp import` or `ohmcp server add`.';
  const rows = servers.map(({ name, state, tools, instances, scope, revision }) => [
    name,
    { text: state, colour: COLOURS[state] },
    tools,
    instances,
    scope,
    revision,
  ]);
  const header = ['SERVER', 'STATE', 'TOOLS', 'INSTANCES', 'SCOPE', 'REVISION'];
  return [table(rows, { header }), ...servers.flatMap(troubleOf)].join('\n\n');
}

export function lastWords({ stderr = [] }: { stderr?: string[] }): string[] {
  return stderr.slice(-STDERR_LINES).map((line) => paint('dim', indent(plain(line), '| ')));
}

function troubleOf(server: ServerStatus): string[] {
  const { name, cause, retryInMs, withheld } = server;
  const retry = retryInMs ? ` (tried again in ${duration(retryInMs)})` : '';
  const lines = [...(cause ? [oneLine(cause) + retry, ...lastWords(server)] : []), ...withheld.map(oneLine)];
  return lines.length > 0 ? [`${paint('red', oneLine(name))}:\n${indent(lines.join('\n'))}`] : [];
}
