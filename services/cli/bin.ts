#!/usr/bin/env node
/** The package's bin. It is bundled as one file, since each further module costs a call half a millisecond. */
import { callByShortcut } from './call/shortcut.ts';
import { reportFailure } from './terminal/failure.ts';

// The reader has gone, as after `| head`.
process.stdout.on('error', () => process.exit());

try {
  if (!(await callByShortcut(process.argv.slice(2)))) await import(new URL('main.js', import.meta.url).href);
} catch (error) {
  reportFailure(error);
}
