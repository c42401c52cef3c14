#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { PRODUCT } from '../core/product.ts';
import { messageOf } from '../core/protocol/errors.ts';
import { UsageError } from '../daemon/config/config.ts';
import { COMMANDS } from './commands/index.ts';
import { plain } from './terminal/text.ts';

const program = new Command('ohmcp')
  .description('The one MCP service of a machine.')
  .version(PRODUCT.version)
  .showHelpAfterError('(--help shows the usage)')
  .exitOverride();

// Only the command that was named is loaded, which is most of what a short one costs.
const named = COMMANDS.get(process.argv[2] ?? '');
for (const load of named ? [named] : new Set(COMMANDS.values())) (await load()).register(program);

// The reader has gone, as after `| head`.
process.stdout.on('error', () => process.exit());

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    console.error(`ohmcp: ${plain(messageOf(error))}`);
    process.exitCode = error instanceof UsageError ? 2 : 1;
  }
}
