import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { messageOf } from '../../core/protocol/errors.ts';
import { type Config, type ServerEntry, UsageError } from '../../daemon/config/config.ts';
import { Home } from '../../daemon/home.ts';
import { addDays, today } from '../../demo/dates.ts';
import type { Plan } from '../../demo/itinerary.ts';
import type { Trip } from '../../demo/trip-planner.ts';
import { selfCommand } from '../self.ts';
import { count, examples } from '../terminal/text.ts';

const SERVERS = {
  amap: async () => (await import('../../demo/amap.ts')).createAmap(),
  calendar: async () => (await import('../../demo/calendar.ts')).createCalendar(),
};

interface DemoOptions extends Trip {
  json?: boolean;
  server?: keyof typeof SERVERS;
}

export function register(program: Command): void {
  program
    .command('demo')
    .description('plan a trip from sample data, through a daemon of its own')
    .option('--from <city>', 'where to start', 'Shanghai')
    .option('--to <city>', 'where to go', 'Suzhou')
    .addOption(
      new Option('--date <yyyy-mm-dd>', 'the first day').argParser(parseDate).default(addDays(today(), 1), 'tomorrow'),
    )
    .option('--days <n>', 'from 2 to 7', parseDays, 3)
    .option('--json', 'print the plan and the calendar as JSON')
    .addOption(new Option('--server <name>', 'only run one demo server, on stdio').choices(Object.keys(SERVERS)))
    .addHelpText('after', examples('ohmcp demo', 'ohmcp demo --from 南京 --to 杭州 --date 2027-05-01 --days 4'))
    .action(async ({ server, ...options }: DemoOptions) => {
      // The daemon in front of it does the caching.
      if (server) await (await SERVERS[server]()).start({ cache: false });
      else await demonstrate(options);
    });
}

/** Entries for `mcpServers`. The travel server keeps no state, so all agents can share it. */
export function demoServers(): Record<string, ServerEntry> {
  return {
    amap: { ...selfCommand('demo', '--server', 'amap'), scope: 'shared' },
    calendar: selfCommand('demo', '--server', 'calendar'),
  };
}

function parseDate(text: string): string {
  try {
    return addDays(text, 0);
  } catch {
    throw new InvalidArgumentError('It must be a date, written like 2027-05-01.');
  }
}

function parseDays(text: string): number {
  if (!/^[2-7]$/.test(text)) throw new InvalidArgumentError('A trip lasts from 2 to 7 days.');
  return Number(text);
}

async function demonstrate({ json, ...trip }: DemoOptions): Promise<void> {
  const [{ Daemon }, { FEATURES }, { connect }, { planTrip }, { cityOf }] = await Promise.all([
    import('../../daemon/daemon.ts'),
    import('../features/index.ts'),
    import('../../../interfaces/node/connect.ts'),
    import('../../demo/trip-planner.ts'),
    import('../../demo/lookup.ts'),
  ]);
  try {
    if (cityOf(trip.from) === cityOf(trip.to)) throw new Error('--from and --to must be two cities.');
  } catch (error) {
    throw new UsageError(messageOf(error));
  }

  process.env.LOG_LEVEL ??= 'warn';
  const home = new Home(mkdtempSync(join(tmpdir(), 'ohmcp-demo-')));
  process.on('exit', () => rmSync(home.folder, { recursive: true, force: true })).on('SIGINT', () => process.exit(1));
  const adjust = (config: Config): Config => ({ ...config, listen: false, mcpServers: demoServers() });
  const daemon = await Daemon.start({ home, adjust, features: FEATURES });
  try {
    const client = await connect({ home: home.folder });
    const { plan, events } = await planTrip(client, trip).finally(() => client.close());
    console.log(json ? JSON.stringify({ plan, events }) : await describe(plan, events.length));
  } finally {
    await daemon.stop();
  }
}

async function describe({ from, to, days, totalYuan }: Plan, events: number): Promise<string> {
  const { table } = await import('../terminal/table.ts');
  const sections = days.map(({ date, weather, low_c, high_c, activities }, index) => {
    const rows = activities.map(({ title, start, end, yuan }) => {
      return ['', `${start.slice(11)}–${end.slice(11)}`, yuan ? `${title} (¥${yuan})` : title];
    });
    return `Day ${index + 1}, ${date}: ${weather}, ${low_c} to ${high_c} °C\n${table(rows)}`;
  });
  return [
    `${from} to ${to}: ${count(days.length, 'day')} and ${count(days.length - 1, 'night')}, from sample data`,
    ...sections,
    `¥${totalYuan} in all. The calendar now holds ${count(events, 'event')}.`,
  ].join('\n\n');
}
