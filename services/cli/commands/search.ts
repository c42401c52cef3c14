import { type Command, InvalidArgumentError } from 'commander';
import { askDaemon } from '../ask-daemon.ts';
import { examples, printJson } from '../terminal/text.ts';

interface Options {
  limit: number;
  json?: boolean;
}

export function register(program: Command): void {
  program
    .command('search')
    .description('find tools by what you need, in English or Chinese')
    .argument('<query...>', 'what you want to do')
    .option('-n, --limit <count>', 'how many tools to show, up to 50', parseLimit, 5)
    .option('--json', 'print the result as JSON')
    .addHelpText('after', examples('ohmcp search is it going to rain tomorrow', 'ohmcp search 查一下苏州天气 --json'))
    .action(search);
}

async function search(words: string[], { limit, json }: Options): Promise<void> {
  const params = { query: words.join(' '), limit };
  const found = await askDaemon<{ tools: { name: string; description: string }[] }>('ohmcp/tools.search', params);
  if (json) return printJson(found.text);
  const rows = found.value.tools.map(({ name, description }) => [name, description]);
  if (rows.length === 0) return console.error('No tool matches. `ohmcp tools` lists them all.');
  const { table } = await import('../terminal/table.ts');
  console.log(table(rows, { clip: true }));
}

function parseLimit(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number, 1 or more.');
  return Number(text);
}
