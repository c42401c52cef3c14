// A broker on a clock that the test moves, for behaviour that takes hours.
import { hash, randomUUID } from 'node:crypto';
import { onTestFinished, vi } from 'vitest';
import { Broker } from '../../services/core/broker.ts';
import { memoryStorage } from '../../services/core/host.ts';
import { Json } from '../../services/core/protocol/json.ts';
import { readClientFrame } from '../../services/core/protocol/message.ts';

const inputSchema = { type: 'object' };
const TOOLS = [
  { name: 'read', inputSchema, annotations: { readOnlyHint: true } },
  { name: 'unmarked', inputSchema },
];

export async function brokerWithClock(settings = {}) {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const broker = new Broker({
    now: () => Date.now(),
    monotonic: () => Date.now(),
    after(ms, task) {
      const timer = setTimeout(task, ms);
      return () => clearTimeout(timer);
    },
    randomId: randomUUID,
    sha256: (text) => hash('sha256', text),
    log: console,
    storage: memoryStorage(),
  });
  let running = 0;
  const createProvider = () => ({
    start: async () => ({ capabilities: { tools: {} }, instances: ++running }),
    request: async ({ method }) => Json.of(method === 'tools/list' ? { tools: TOOLS } : { content: [] }),
    stop: async () => void running--,
  });
  broker.configure({ servers: [{ name: 'm', settings, scope: 'agent', fingerprint: '', createProvider }] });
  const session = broker.openSession(broker.agents.owner, { outlet: () => true });
  const pass = (ms) => vi.advanceTimersByTimeAsync(ms);
  await pass(1);
  const call = (name) => {
    const text = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: `m.${name}` } });
    return new Promise((finish) => session.receive(readClientFrame(text), { send: () => true, finish }));
  };
  return { session, call, pass, running: () => running };
}
