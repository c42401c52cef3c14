// npx tsx bench/search/main.ts [quality|tokens|speed|memory]... after a build. Exits 1 on a missed target.
import { formatTable, formatTargets } from '../harness/report.ts';
import { Run } from '../harness/run.ts';
import { quality } from './quality.ts';
import { memory, speed } from './speed.ts';
import { tokens } from './tokens.ts';

const wanted = process.argv.slice(2);
const run = new Run({ warmUpMs: 0, roundMs: 0, rounds: 1 }, false);
for (const { name, about, measure } of [quality, tokens, speed, memory]) {
  if (wanted.length > 0 && !wanted.includes(name)) continue;
  const { table, targets } = await run.scope(measure);
  console.log(`${name}: ${about}\n${formatTable(table)}\n${formatTargets(targets)}`);
  if (targets.some(({ met }) => !met)) process.exitCode = 1;
}
