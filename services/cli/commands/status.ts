import type { Command } from 'commander';
import type { DaemonStatus } from '../../daemon/admin.ts';
import { askDaemon } from '../ask-daemon.ts';
import { plain } from '../terminal/text.ts';

export function register(program: Command): void {
  program
    .command('status')
    .description('show the daemon and its servers')
    .option('--json', 'print the result as JSON')
    .action(async ({ json }: { json?: boolean }) => {
      const status = await askDaemon<DaemonStatus>('ohmcp/daemon.status');
      if (json) return console.log(status.text);
      console.log(`ohmcp ${status.value.version} at ${status.value.url}`);
      for (const { name, state, cause = '' } of status.value.servers) console.log(plain(`${name}  ${state}  ${cause}`));
    });
}
