// Closed-loop load on one session. Every answer is checked, and no two calls are alike.
import systemDateTime from '@ohos.systemDateTime';
import type ohmcp from '@ohos/ohmcp';

export interface Figures {
  callsPerSecond: number;
  p50Ms: number;
  p99Ms: number;
}

export interface Echo {
  text: string;
}

/** Calls a tool that answers with its `text`. */
export type CallEcho = (args: Echo) => Promise<ohmcp.ToolResult>;

let serial = 0;

/** @throws { BusinessError } As `getUptime` does. */
function nowMs(): number {
  return systemDateTime.getUptime(systemDateTime.TimeType.ACTIVE, true) / 1e6;
}

/** @throws { BusinessError } If a call fails. A wrong answer throws too. */
export async function measure(call: CallEcho, inFlight: number, durationMs: number): Promise<Figures> {
  const latencies: number[] = [];
  const startedAt = nowMs();
  const loop = async (): Promise<void> => {
    for (let sentAt = nowMs(); sentAt - startedAt < durationMs; ) {
      const text = `call ${++serial}`;
      const result = await call({ text: text });
      if (result.content[0].text !== text) throw new Error(`Wrong answer: ${JSON.stringify(result)}`);
      const answeredAt = nowMs();
      latencies.push(answeredAt - sentAt);
      sentAt = answeredAt;
    }
  };
  await Promise.all(new Array<number>(inFlight).fill(0).map(loop));
  const callsPerSecond = (latencies.length / (nowMs() - startedAt)) * 1000;
  const sorted = Float64Array.from(latencies).sort();
  const percentile = (share: number): number => sorted[Math.floor((sorted.length - 1) * share)];
  return { callsPerSecond: callsPerSecond, p50Ms: percentile(0.5), p99Ms: percentile(0.99) };
}
