/** Prometheus's text format. */
import { sum, upperBound } from './histogram.ts';
import type { Series } from './series.ts';

export type Labels = Record<string, string>;
export type Sample = [value: number, labels?: Labels, suffix?: string];

/** Every half power of ten from 1 ms to 100 s. */
const SHOWN_BUCKETS = Array.from({ length: 11 }, (_, index) => 20 + 5 * index);

export function family(name: string, type: 'counter' | 'gauge' | 'histogram', help: string, samples: Sample[]): string {
  const lines = samples.map(([value, labels, suffix = '']) => `ohmcp_${name}${suffix}${braced(labels)} ${value}\n`);
  return `# HELP ohmcp_${name} ${help}\n# TYPE ohmcp_${name} ${type}\n${lines.join('')}`;
}

export function histogramSamples({ buckets, totalMs }: Series, labels: Labels): Sample[] {
  const count = sum(buckets);
  const shown = SHOWN_BUCKETS.map((bucket): Sample => {
    const le = String(Number((upperBound(bucket) / 1000).toPrecision(3)));
    return [sum(buckets, bucket + 1), { ...labels, le }, '_bucket'];
  });
  return [
    ...shown,
    [count, { ...labels, le: '+Inf' }, '_bucket'],
    [totalMs / 1000, labels, '_sum'],
    [count, labels, '_count'],
  ];
}

function braced(labels: Labels = {}): string {
  const pairs = Object.entries(labels).map(
    ([name, value]) => `${name}="${value.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n')}"`,
  );
  return pairs.length > 0 ? `{${pairs.join(',')}}` : '';
}
