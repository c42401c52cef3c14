// The device's chain on this host, with no JIT in the app or the daemon. These are not a device's figures.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { bundleApp } from '../../test/device/host/bundle.ts';
import { compileNative } from '../../test/device/host/compile.ts';
import { callerEnvironment, daemonLaunch, makeImage, STATE_FOLDER } from '../../test/device/host/image.ts';
import { inTurn, interleave, type Row } from '../harness/compare.ts';
import { loadOn, stdioServer, wordsOf } from '../harness/gateway.ts';
import { mcpHub } from '../harness/peers.ts';
import { atLeast, atMost, ratio, type Scenario } from '../harness/report.ts';
import { type Child, eventually, type Run } from '../harness/run.ts';
import { drive } from '../load/drive.ts';

const BUNDLE = 'org.ohmcp.bench';

type Measure = (ms: number) => Promise<Row>;

function driverOf(app: Child): (inFlight: number) => Measure {
  const lines = createInterface({ input: app.stdout })[Symbol.asyncIterator]();
  return (inFlight) => async (ms) => {
    app.stdin.write(`${inFlight} ${ms}\n`);
    const { value, done } = await lines.next();
    if (done) throw new Error(app.errors());
    const { callsPerSecond, p50Ms, p99Ms } = JSON.parse(value);
    return { 'calls/s': callsPerSecond, 'p50 ms': p50Ms, 'p99 ms': p99Ms };
  };
}

async function appOnDevice(run: Run, script: string): Promise<Child> {
  const native = await compileNative('optimized');
  const image = run.folder();
  makeImage(image);
  const agents = { app: { bundle: BUNDLE, allow: ['bench.*'] } };
  writeFileSync(
    join(image, STATE_FOLDER, 'config.json'),
    JSON.stringify({ listen: false, mcpServers: { bench: stdioServer() }, agents }),
  );
  const { argv, env } = daemonLaunch(image, native);
  const daemon = spawn(String(argv[0]), argv.slice(1), { env, stdio: 'ignore' });
  const exited = once(daemon, 'exit');
  run.defer(() => daemon.kill() && exited);
  return run.node([script, 'kit'], { jitless: true, env: callerEnvironment(image, native, { name: BUNDLE }) });
}

async function appOnForwarder(run: Run, script: string): Promise<Child> {
  const socket = join(run.folder(), 'socket');
  run.node([join(import.meta.dirname, 'forwarder.mjs'), socket, ...wordsOf(stdioServer())], { jitless: true });
  await eventually(async () => existsSync(socket) || Promise.reject(new Error('The forwarder did not start')));
  return run.node([script, socket], { jitless: true });
}

export const kitScenario: Scenario = {
  name: 'kit',
  about: 'Without a JIT: the ArkTS Kit, through the native module and the daemon, to one stdio server',
  async measure(run) {
    const script = await bundleApp(join(import.meta.dirname, 'app.mjs'), join(run.folder(), 'app.cjs'));
    const kit = driverOf(await appOnDevice(run, script));
    const hub = await loadOn(run, await mcpHub(run, stdioServer(), true), 100);
    const contenders: Record<string, Measure> = {
      'Kit, 1 in flight': kit(1),
      'bare socket forwarder': driverOf(await appOnForwarder(run, script))(1),
      'Kit, 100 in flight': kit(100),
      'mcp-hub, 100 sessions': (ms) => drive(hub, ms),
    };
    await inTurn(contenders, (measure) => measure(run.pace.warmUpMs));
    const table = await interleave(run.pace.rounds, contenders, (measure) => measure(run.pace.roundMs));
    const targets = [
      atMost(
        'Kit, p50 to a bare socket forwarder',
        ratio(table, 'p50 ms', 'Kit, 1 in flight', 'bare socket forwarder'),
        2,
      ),
      atLeast('Kit, calls/s to mcp-hub', ratio(table, 'calls/s', 'Kit, 100 in flight', 'mcp-hub, 100 sessions'), 10),
    ];
    return { table, targets };
  },
};
