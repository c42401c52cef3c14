import type { Command } from 'commander';
import type { ContentBlock, ToolResult } from '../../../interfaces/node/connect.ts';
import type { Progress } from '../../../interfaces/node/wire.ts';
import { RpcError } from '../../core/protocol/errors.ts';
import { Json } from '../../core/protocol/json.ts';
import { jsonOption } from '../admin/options.ts';
import { ARGUMENTS_HELP, toolArguments } from '../admin/tool-arguments.ts';
import { withDaemon } from '../ask-daemon.ts';
import { withProgress } from '../terminal/progress.ts';
import { examples, plain, printJson } from '../terminal/text.ts';

export function register(program: Command): void {
  program
    .command('call')
    .description('call a tool')
    .argument('<tool>', 'as server.tool or server__tool')
    .argument('[arguments...]', ARGUMENTS_HELP)
    .addOption(jsonOption())
    .addHelpText(
      'after',
      examples(
        `ohmcp call amap.maps_weather '{"city":"Suzhou"}'`,
        'ohmcp call notes.search query=trips limit:=5',
        'ohmcp call notes.save - --json < note.json',
      ),
    )
    .action(async (name: string, words: string[], { json }: { json?: boolean }) => {
      const result = await call(name, await toolArguments(words)).catch((error) => explain(name, error));
      if (json) printJson(result.text);
      else console.log(plain(textOf(result)));
      if (result.value.isError) process.exitCode = 1;
    });
}

function call(name: string, args: Json): Promise<Json<ToolResult>> {
  const params = Json.object({ name, arguments: args });
  return withProgress(`Calling ${name}`, (say) => {
    const onProgress = ({ progress, total, message = `Calling ${name}` }: Progress): void =>
      say(total ? `${message}: ${Math.round((100 * progress) / total)}%` : String(message));
    return withDaemon((wire) => wire.request('tools/call', params, { onProgress }) as Promise<unknown>);
  }) as Promise<Json<ToolResult>>;
}

async function explain(name: string, error: unknown): Promise<never> {
  if (!(error instanceof RpcError && /^Unknown tool/.test(error.message))) throw error;
  const { adviceForUnknown } = await import('../admin/tool-names.ts');
  throw new Error(`Unknown tool: ${name}. ${await adviceForUnknown(name)}`);
}

function textOf(result: Json<ToolResult>): string {
  const { content } = result.value;
  const blocks = Array.isArray(content) ? content : [];
  return blocks.length > 0 ? blocks.map(shown).join('\n') : (result.get('structuredContent')?.text ?? '');
}

function shown(block: ContentBlock): string {
  const { text, uri, mimeType } = { ...block, ...(block?.resource as ContentBlock | undefined) };
  if (typeof text === 'string') return text;
  return `[${[block?.type, uri, mimeType].filter(Boolean).join(' ')}: --json shows it]`;
}
