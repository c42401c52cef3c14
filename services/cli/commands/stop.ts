import type { Command } from 'commander';
import { jsonOption } from '../admin/options.ts';
import { stopDaemon } from '../admin/stop-daemon.ts';
import { examples } from '../terminal/text.ts';

export function register(program: Command): void {
  program
    .command('stop')
    .description('let calls in flight finish, then stop the daemon and its servers')
    .addOption(jsonOption())
    .addHelpText('after', examples('ohmcp stop'))
    .action(async ({ json }: { json?: boolean }) => {
      await stopDaemon();
      console.log(json ? '{"stopped":true}' : 'Stopped.');
    });
}
