/** Prometheus's text format. */
import { sum, upperBound } from './histogram.ts';
import type { Series } from './series.ts';

export type Labels = Record<string, string>;
export type Sample = [value: number, labels?: Labels];

/** Every half power of ten from 1 ms to 100 s. */
const BOUNDS = Array.from({ length: 11 }, (_, index) => 20 + 5 * index).map((bucket) => ({
  bucket,
  le: String(Number((upperBound(bucket) / 1000).toPrecision(3))),
}));

export function family(name: string, type: 'counter' | 'gauge', help: string, samples: Sample[]): string {
  const lines = samples.map(([value, labels]) => `ohmcp_${name}${labels ? `{${spelled(labels)}}` : ''} ${value}\n`);
  return head(name, type, help) + lines.join('');
}

export function histograms(name: string, help: string, all: [Series, Labels][]): string {
  const blocks = all.map(([{ buckets, totalMs }, labels]) => {
    const own = spelled(labels);
    const count = sum(buckets);
    const upTo = (le: string, value: number): string => `ohmcp_${name}_bucket{${own},le="${le}"} ${value}\n`;
    const bounded = BOUNDS.map(({ bucket, le }) => upTo(le, sum(buckets, bucket + 1))).join('');
    const totals = `ohmcp_${name}_sum{${own}} ${totalMs / 1000}\nohmcp_${name}_count{${own}} ${count}\n`;
    return bounded + upTo('+Inf', count) + totals;
  });
  return head(name, 'histogram', help) + blocks.join('');
}

function head(name: string, type: string, help: string): string {
  return `# HELP ohmcp_${name} ${help}\n# TYPE ohmcp_${name} ${type}\n`;
}

function spelled(labels: Labels): string {
  const escaped = (value: string): string => value.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n');
  return Object.entries(labels)
    .map(([name, value]) => `${name}="${escaped(value)}"`)
    .join(',');
}
