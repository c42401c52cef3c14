import type { Command } from 'commander';
import type { DaemonStatus } from '../../daemon/admin.ts';
import { jsonOption } from '../admin/options.ts';
import { serverTable } from '../admin/server-table.ts';
import { askDaemon } from '../ask-daemon.ts';
import { paint } from '../terminal/colour.ts';
import { table } from '../terminal/table.ts';
import { count, duration, examples, plain, printJson } from '../terminal/text.ts';

export function register(program: Command): void {
  program
    .command('status')
    .description('show the daemon and its servers')
    .addOption(jsonOption())
    .addHelpText('after', examples('ohmcp status', 'ohmcp status --json | jq -r .url'))
    .action(async ({ json }: { json?: boolean }) => {
      const status = await askDaemon<DaemonStatus>('ohmcp/daemon.status');
      if (json) return printJson(status.text);
      const { version, pid, url, config, uptimeMs, sessions, configError, servers } = status.value;
      const facts = table([
        ['Daemon', `ohmcp ${version}, process ${pid}, up ${duration(uptimeMs)}`],
        ['Endpoint', url ? `${url}/mcp` : 'the local socket only'],
        ['Configuration', config],
        // One of them is this command's own.
        ['Clients', `${count(Math.max(0, sessions - 1), 'session')} open`],
      ]);
      const refused =
        configError && paint('red', plain(`The configuration as it stands is not in force: ${configError}`));
      console.log([facts, refused, serverTable(servers)].filter(Boolean).join('\n\n'));
    });
}
