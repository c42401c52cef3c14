// npm run device -- deploy|grant|revoke|test|bench: works on a device through hdc.
import { existsSync } from 'node:fs';
import { Command, InvalidArgumentError } from 'commander';
import { type App, addGrant, type Config, type Grant, readConfig, removeGrant, writeConfig } from './device-config.ts';
import { Device } from './hdc.ts';
import { built, DAEMON_FILES, projectPath, Refusal, runProgram, typedPath } from './program.ts';
import { passesIn, runSuites } from './suites.ts';

const INSTALLED = '/system/etc/ohmcp';
const STOCK = 'the device has no ohmcp service, so the app reaches a daemon on this machine';

function builtHaps(product: string): string[] {
  const hapOf = (target: string): string =>
    projectPath('entry/build', product, `outputs/${target}/entry-${target}-signed.hap`);
  return ['default', 'ohosTest'].map(hapOf).filter((hap) => existsSync(hap));
}

async function deploy(device: Device, given: string[], stock: boolean): Promise<void> {
  const haps = given.length > 0 ? given.map(typedPath) : builtHaps(stock ? 'stock' : 'default');
  if (stock && haps.length === 0)
    throw new Refusal('No signed HAP of the product "stock" is built, and none was named.');
  if (!stock) {
    if (!(await device.has(INSTALLED))) {
      throw new Refusal('This image has no ohmcp service. Build one as docs/openharmony.md says, or pass --stock.');
    }
    await device.makeSystemWritable();
    for (const file of DAEMON_FILES) await device.send(built(file), `${INSTALLED}/${file}`);
    await device.shell(`chmod 644 ${INSTALLED}/* && service_control stop ohmcpd && service_control start ohmcpd`);
    console.log('Updated and restarted the daemon.');
  }
  for (const hap of haps) {
    await device.install(hap);
    console.log(`Installed ${hap}.`);
  }
}

async function bench(device: Device, stock: boolean, roundMs: number): Promise<void> {
  const output = await runSuites(device, stock, { benchmark: String(roundMs) });
  passesIn(output);
  for (const [, inFlight, json] of output.matchAll(/OHMCP_BENCH (\d+) (\{.*\})/g)) {
    const { callsPerSecond, p50Ms, p99Ms } = JSON.parse(String(json));
    console.log(
      `${inFlight} in flight: ${Math.round(callsPerSecond)} calls/s, p50 ${p50Ms.toFixed(3)} ms, p99 ${p99Ms.toFixed(3)} ms`,
    );
  }
  if (stock) return console.log('The daemon ran on this machine, so these include the link to the device.');
  const status = await device.shell('cat /proc/$(pidof ohmcpd)/status');
  const megabytes = (field: string): string =>
    (Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)?.[1]) / 1024).toFixed(1);
  console.log(`Daemon memory: ${megabytes('VmRSS')} MB resident, ${megabytes('VmHWM')} MB at its peak`);
}

function bundleName(text: string): string {
  if (/^(native:)?[\w.-]+$/.test(text)) return text;
  throw new InvalidArgumentError('Expected a name like com.example.app.');
}

function wholeNumber(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Expected a whole number.');
}

const program = new Command('npm run device --').option(
  '-t, --target <key>',
  'which device, as `hdc list targets` names it',
);
const findDevice = (): Promise<Device> => Device.find(program.opts().target);

async function editConfig<T>(edit: (config: Config) => T): Promise<T> {
  const device = await findDevice();
  const config = await readConfig(device);
  const outcome = edit(config);
  await writeConfig(device, config.text);
  return outcome;
}

const appCommand = (name: string): Command =>
  program
    .command(name)
    .argument('<bundle>', "the app's bundle name", bundleName)
    .option('--user <id>', 'for this device user alone', wholeNumber);

program
  .command('deploy')
  .description("update the daemon on a root image that has ohmcp, and install the sample app's HAPs")
  .argument('[hap...]', 'signed HAPs; by default those that hvigor has built')
  .option('--stock', STOCK, false)
  .action(async (haps, { stock }) => deploy(await findDevice(), haps, stock));

appCommand('grant')
  .description('give an app tools, in addition to those that it has')
  .argument('[pattern...]', 'tools to allow, such as "amap.*"')
  .option('--deny <pattern...>', 'tools to refuse in any case')
  .option('--provide', 'let it offer tools')
  .option('--approve', 'let it list and decide held calls')
  .action(async (bundle: string, allow: string[], { user, ...more }: Grant & { user?: number }, command: Command) => {
    if (allow.length + Object.keys(more).length === 0) command.error('error: name a tool or an option to grant');
    const app: App = { bundle, userId: user };
    console.log(JSON.stringify(await editConfig((config) => addGrant(config, app, { allow, ...more }))));
  });

appCommand('revoke')
  .description('take a grant away')
  .action((bundle, { user }) => editConfig((config) => removeGrant(config, { bundle, userId: user })));

program
  .command('test')
  .description("run the sample app's hypium suites")
  .option('--stock', STOCK, false)
  .action(async ({ stock }) => console.log(`${passesIn(await runSuites(await findDevice(), stock))} cases passed.`));

program
  .command('bench')
  .description("measure latency and throughput on the device, and the daemon's memory")
  .option('--stock', STOCK, false)
  .option('--round <ms>', 'how long each measurement lasts', wholeNumber, 5000)
  .action(async ({ stock, round }) => bench(await findDevice(), stock, round));

await runProgram(program);
