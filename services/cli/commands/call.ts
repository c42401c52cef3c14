import type { Command } from 'commander';
import type { ToolResult } from '../../../interfaces/node/connect.ts';
import { messageOf } from '../../core/protocol/errors.ts';
import { Json } from '../../core/protocol/json.ts';
import { UsageError } from '../../daemon/config/config.ts';
import { askDaemon } from '../ask-daemon.ts';
import { plain } from '../terminal/text.ts';

export function register(program: Command): void {
  program
    .command('call')
    .description('call a tool')
    .argument('<tool>')
    .argument('[json]', 'its arguments', '{}')
    .option('--json', 'print the result as JSON')
    .action(async (name: string, text: string, { json }: { json?: boolean }) => {
      const result = await askDaemon<ToolResult>('tools/call', { name, arguments: parseArguments(text) });
      const { content = [], isError } = result.value;
      console.log(json ? result.text : plain(content.map((block) => block.text ?? JSON.stringify(block)).join('\n')));
      if (isError) process.exitCode = 1;
    });
}

function parseArguments(text: string): Json {
  try {
    return Json.parse(text);
  } catch (error) {
    throw new UsageError(`The arguments are not JSON: ${messageOf(error)}`);
  }
}
