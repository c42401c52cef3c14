import type { Command } from 'commander';
import { jsonOption } from '../admin/options.ts';
import { askDaemon } from '../ask-daemon.ts';
import { openBrowser } from '../terminal/browser.ts';
import { examples, oneLine, printJson } from '../terminal/text.ts';

export function register(program: Command): void {
  program
    .command('console')
    .description('open the console in a browser')
    .option('--no-open', 'only print the sign-in link')
    .addOption(jsonOption())
    .addHelpText('after', examples('ohmcp console', 'ohmcp console --no-open'))
    .action(async ({ open, json }: { open: boolean; json?: true }) => {
      const link = await askDaemon<{ url: string }>('ohmcp/console.link');
      const url = reachable(link.value.url);
      if (json) return printJson(link.with({ url }).text);
      const isOpening = open && (await openBrowser(url));
      console.error(
        `${isOpening ? 'If no browser shows the console, open' : 'Open'} this link. It works once, within five minutes.`,
      );
      console.log(oneLine(url));
    });
}

/** A daemon elsewhere names its own loopback, which here is some other program's. */
function reachable(link: string): string {
  const { OHMCP_URL } = process.env;
  return OHMCP_URL ? new URL(`./${new URL(link).hash}`, OHMCP_URL).href : link;
}
