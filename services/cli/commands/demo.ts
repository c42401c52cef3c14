import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { messageOf } from '../../core/protocol/errors.ts';
import { type Config, type ServerEntry, UsageError } from '../../daemon/config/config.ts';
import { Home } from '../../daemon/home.ts';
import { addDays, today } from '../../demo/dates.ts';
import type { PlannedTrip, Trip } from '../../demo/trip-planner.ts';
import { selfCommand } from '../self.ts';
import { count, duration, examples } from '../terminal/text.ts';

/** Sample data is there at once. The demonstration has its servers wait as a web service would, and says so. */
const DELAY_MS = 100;

const SERVERS = {
  amap: async () => (await import('../../demo/amap.ts')).createAmap(),
  calendar: async () => (await import('../../demo/calendar.ts')).createCalendar(),
};

interface DemoOptions extends Trip {
  json?: boolean;
  server?: keyof typeof SERVERS;
  delayed?: boolean;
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
    .addOption(new Option('--delayed').hideHelp())
    .addHelpText('after', examples('ohmcp demo', 'ohmcp demo --from 南京 --to 杭州 --date 2027-05-01 --days 4'))
    .action(async ({ server, delayed, ...options }: DemoOptions) =>
      server ? serve(server, delayed) : demonstrate(options),
    );
}

async function serve(name: keyof typeof SERVERS, delayed = false): Promise<void> {
  const server = await SERVERS[name]();
  if (delayed) server.use((_request, _context, next) => sleep(DELAY_MS).then(() => next()));
  // The daemon in front of it does the caching.
  await server.start({ cache: false });
}

/** Entries for `mcpServers`. The travel server keeps no state, so all agents can share it. */
export function demoServers(...flags: string[]): Record<string, ServerEntry> {
  return {
    amap: { ...selfCommand('demo', '--server', 'amap', ...flags), scope: 'shared' },
    calendar: selfCommand('demo', '--server', 'calendar', ...flags),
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
  const adjust = (config: Config): Config => ({ ...config, listen: false, mcpServers: demoServers('--delayed') });
  const daemon = await Daemon.start({ home, adjust, features: FEATURES });
  try {
    const client = await connect({ home: home.folder });
    const planned = await planTrip(client, trip).finally(() => client.close());
    console.log(json ? JSON.stringify(planned) : await describe(planned));
  } finally {
    await daemon.stop();
  }
}

async function describe({ plan, events, timing }: PlannedTrip): Promise<string> {
  const { from, to, days, totalYuan } = plan;
  const { calls, tookMs, inSequenceMs } = timing;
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
    `¥${totalYuan} in all. The calendar now holds ${count(events.length, 'event')}.`,
    `Two workflows made ${calls} calls in ${duration(tookMs)}. One by one they add up to ${duration(inSequenceMs)}, ` +
      `so ${duration(inSequenceMs - tookMs)} were saved.\n(The sample servers wait ${DELAY_MS} ms a call, as a web service might.)`,
  ].join('\n\n');
}
