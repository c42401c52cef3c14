import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BUCKETS, bucketOf, percentiles } from '../../services/core/telemetry/histogram.ts';
import { History } from '../../services/core/telemetry/history.ts';
import { RecentCalls } from '../../services/core/telemetry/recent.ts';
import { Tally } from '../../services/core/telemetry/tally.ts';

function record(alias, agent = 'a', outcome = 'ok', durationMs = 1) {
  const grant = { entry: { alias, server: { name: 's' } } };
  return {
    attempt: { method: 'tools/call', tool: {}, grant, caller: { agent: { name: agent } } },
    outcome,
    durationMs,
  };
}

test('a percentile is within one bucket of the true one', () => {
  const durations = fc.array(fc.double({ min: 0.01, max: 1e6, noNaN: true }), { minLength: 1, maxLength: 300 });
  const property = fc.property(durations, (all) => {
    const buckets = new Float64Array(BUCKETS);
    for (const ms of all) buckets[bucketOf(ms)]++;
    all.sort((a, b) => a - b);
    for (const [name, found] of Object.entries(percentiles(buckets))) {
      const exact = all[Math.ceil((Number(name.slice(1)) / 100) * all.length) - 1];
      expect(Math.max(found / exact, exact / found)).toBeLessThan(1.27);
    }
  });
  fc.assert(property, { seed: 9 });
});

test('durations past either end fall in the buckets at the ends', () => {
  expect([0, 1e-9, 1e12].map(bucketOf)).toEqual([0, 0, BUCKETS - 1]);
});

test('the number of series has a ceiling, and no call is lost to it', () => {
  const tally = new Tally();
  for (let index = 0; index < 5000; index++) tally.count(record(`tool${index}`, `agent${index}`));
  expect([tally.tools.size, tally.agents.size]).toEqual([1001, 201]);
  expect([tally.tools.get('(other)').count, tally.total.count]).toEqual([4000, 5000]);
});

test('refusals do not flatter the latency', () => {
  const tally = new Tally();
  tally.count(record('t', 'a', 'ok', 100));
  for (let index = 0; index < 99; index++) tally.count(record('t', 'a', 'limited', 0.01));
  expect(tally.total.summary).toMatchObject({ count: 100, refusals: 99, failures: 0 });
  expect(tally.total.summary.p50).toBeGreaterThan(79);
});

test('the history has each call in its second, through idleness and a clock that is set back', () => {
  const tally = new Tally();
  const history = new History(() => ({ calls: tally.total, cacheHits: 0, tokensSaved: 0 }));
  const callAt = (...times) => {
    for (const now of times) {
      history.advance(now);
      tally.count(record('t'));
    }
  };
  const busy = (now) => history.seconds(now).flatMap(({ at, count }) => (count ? [[at, count]] : []));
  callAt(1_000_000, 1_000_999, 1_005_000);
  expect(busy(1_005_500)).toEqual([[1000, 2]]);
  expect(busy(1_100_000)).toEqual([
    [1000, 2],
    [1005, 1],
  ]);
  expect(busy(1_184_000)).toEqual([[1005, 1]]);
  callAt(500_000);
  expect(busy(501_000)).toEqual([[500, 1]]);
});

test('only the last calls are kept, with long names cut', () => {
  const recent = new RecentCalls();
  for (let index = 0; index < 450; index++) recent.add(record(String(index).padEnd(1000)), index);
  expect(recent.list().map(({ at }) => at)).toEqual(Array.from({ length: 200 }, (_, index) => 449 - index));
  expect(recent.list()[0].target).toHaveLength(201);
});
