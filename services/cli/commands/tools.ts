import type { Command } from 'commander';
import type { ToolDefinition } from '../../core/protocol/types.ts';
import { askDaemon } from '../ask-daemon.ts';
import { plain } from '../terminal/text.ts';

export function register(program: Command): void {
  program
    .command('tools')
    .description('list the tools')
    .option('--json', 'print the result as JSON')
    .action(async ({ json }: { json?: boolean }) => {
      const list = await askDaemon<{ tools: ToolDefinition[] }>('tools/list');
      if (json) return console.log(list.text);
      for (const { name, description = '' } of list.value.tools)
        console.log(plain(`${name}  ${description.split('\n')[0]}`));
    });
}
