import { resolve } from 'node:path';
import type { Command } from 'commander';
import { Home } from '../../daemon/home.ts';
import { Bridge } from '../stdio/bridge.ts';
import { Joiner } from '../stdio/joiner.ts';

export function register(program: Command): void {
  program
    .command('stdio')
    .description('speak MCP on stdin and stdout, joining the daemon or starting it')
    .option('--config <file>', 'the configuration that the daemon must be running with')
    .option('--agent <name>', "run under this agent's grant", 'local')
    .addHelpText('after', '\nIn a client:\n  { "mcpServers": { "ohmcp": { "command": "ohmcp", "args": ["stdio"] } } }')
    .action(async ({ config, agent }: { config?: string; agent: string }) => {
      const joiner = new Joiner(await Home.locate(), agent, config && resolve(config));
      await new Bridge(joiner, process.stdin, process.stdout).run(await joiner.joinOrStart());
    });
}
