// npm run bench -- [SCENARIO...] [--quick] [--jitless] [--json FILE]. Exits 1 on a wrong reply or a missed target.
import { writeFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { Argument, Command } from 'commander';
import { installPeers, PEER_PACKAGES } from './harness/peers.ts';
import { formatTable, formatTargets, type Outcome } from './harness/report.ts';
import { FULL, QUICK, Run } from './harness/run.ts';
import { GROUPS, USUAL } from './scenarios/index.ts';

const listed = (items: { name: string; about: string }[]): string =>
  items.map(({ name, about }) => `  ${name.padEnd(16)}${about}`).join('\n');

const command = new Command('npm run bench --')
  .addArgument(new Argument('[scenario...]', 'which to run').choices([...USUAL, ...GROUPS].map(({ name }) => name)))
  .option('--quick', 'shorter warm-up and fewer rounds, for a first look')
  .option('--jitless', 'run every gateway without a JIT; targets are not judged')
  .option('--json <file>', 'also write the figures there')
  .addHelpText('after', `\nRun by default:\n${listed(USUAL)}\n\nRun only when named:\n${listed(GROUPS)}`)
  .parse();
const { quick, jitless = false, json } = command.opts<{ quick?: boolean; jitless?: boolean; json?: string }>();

const scenarios = USUAL.filter(({ name }) => command.args.length === 0 || command.args.includes(name));
for (const { name: group, load } of GROUPS.filter(({ name }) => command.args.includes(name))) {
  const loaded = await load();
  scenarios.push(...loaded.map((one) => (loaded.length > 1 ? { ...one, name: `${group}/${one.name}` } : one)));
}

installPeers();
const run = new Run(quick ? QUICK : FULL, jitless);
const abandon = (reason: unknown): void => {
  console.error(reason);
  void run.release().finally(() => process.exit(1));
};
process.on('SIGINT', abandon).on('SIGTERM', abandon).on('uncaughtException', abandon);

const machine = `Node ${process.version}, ${availableParallelism()} cores, ${cpus()[0]?.model}`;
console.log(`${machine}; ${PEER_PACKAGES.join(', ')}`);

const outcomes: Record<string, Outcome> = {};
const failed: string[] = [];
for (const { name, about, measure } of scenarios) {
  console.log(`\n${name}: ${about}`);
  try {
    const { table, targets } = await run.scope(measure);
    outcomes[name] = { table, targets: jitless ? [] : targets };
    process.stdout.write(formatTable(table));
  } catch (error) {
    failed.push(name);
    console.error(`  FAILED ${(error as Error).message}`);
  }
}

const targets = Object.values(outcomes).flatMap((outcome) => outcome.targets);
if (targets.length > 0) process.stdout.write(`\nTargets\n${formatTargets(targets)}`);
if (failed.length > 0) console.error(`\nFailed: ${failed.join(', ')}`);
if (json)
  writeFileSync(
    json,
    JSON.stringify({ machine, peers: PEER_PACKAGES, pace: run.pace, jitless, outcomes, failed }, null, 2),
  );
process.exitCode = failed.length === 0 && targets.every(({ met }) => met) ? 0 : 1;
