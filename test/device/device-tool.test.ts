// `npm run device` against a stand-in for hdc, whose device is the host chain.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { BUNDLE, passesIn } from '../../ohos/tools/suites.ts';
import { temporaryFolder } from '../support/cleanup.ts';
import { mockServer } from '../support/mock.ts';
import { appScript, canRunDevice, hostDevice } from './host/device.ts';
import { runTool } from './host/run-tool.ts';

/** Puts hdc on the PATH, and `programs` on the device's. Gives a function that runs the tool. */
function attach(root, programs = {}) {
  mkdirSync(join(root, 'bin'), { recursive: true });
  const all = {
    hdc: `exec '${process.execPath}' '${join(import.meta.dirname, 'host/hdc.mjs')}' "$@"`,
    chown: '',
    service_control: '',
    ...programs,
  };
  for (const [name, body] of Object.entries(all))
    writeFileSync(join(root, 'bin', name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return (args, env) =>
    runTool('device', args, { PATH: join(root, 'bin'), HDC_ROOT: root, HDC_TARGETS: 'board1', ...env });
}

const failure = (message) => ({ status: 1, stderr: expect.stringMatching(message) });
const commandsOn = ({ root }) => readFileSync(join(root, 'commands.log'), 'utf8');

test.each([
  ['no hdc', { PATH: '' }, /hdc is not on the PATH/],
  ['no device', { HDC_TARGETS: '' }, /No device is connected.*\[Empty\]/],
  ['two devices', { HDC_TARGETS: 'board1 board2' }, /--target: board1, board2/],
])('bench fails with %s', async (_, env, message) => {
  expect(await attach(temporaryFolder())(['bench'], env)).toMatchObject(failure(message));
});

test.each([
  ['a case that threw', 'Tests run: 2, Failure: 0, Error: 1, Pass: 1, Ignore: 0\nOHOS_REPORT_CODE: 0'],
  ['a failed case', 'Tests run: 2, Failure: 1, Error: 0, Pass: 1, Ignore: 0'],
  ['no cases', 'Tests run: 0, Failure: 0, Error: 0, Pass: 0, Ignore: 0'],
  ['an app that died', 'TestFinished-ResultMsg: App died'],
])('%s is not a pass', (_, output) => {
  expect(() => passesIn(output)).toThrow(output);
});

describe.runIf(canRunDevice)('on a device', () => {
  /** `aa test` runs the app's own suites, on the Kit and the sanitized native module. */
  async function withApp(device, identity, more) {
    const settings = Object.entries({ ...device.environment(identity), ...more }).map(
      ([name, value]) => `${name}='${value}'`,
    );
    const aa = `exec env ${settings.join(' ')} '${process.execPath}' --jitless '${await appScript('hypium', device.root)}' "$@"`;
    return attach(device.root, { aa, pidof: `echo ${more ? 0 : device.pid()}` });
  }

  test('deploy updates the daemon and installs the app, and believes only what hdc prints', async () => {
    const device = await hostDevice();
    const tool = attach(device.root);
    const [daemon, signed, unsigned] = ['system/etc/ohmcp/ohmcpd.cjs', 'a.hap', 'b.hap'].map((file) =>
      join(device.root, file),
    );
    for (const [file, text] of [
      [daemon, 'old'],
      [signed, 'signed'],
      [unsigned, ''],
    ])
      writeFileSync(file, text);

    expect(await tool(['deploy', signed], { HDC_BROKEN: 'target' })).toMatchObject(failure(/E007100/));
    expect(await tool(['deploy', signed, unsigned])).toMatchObject({
      ...failure(/no signature file/),
      stdout: expect.stringContaining(`Installed ${signed}`),
    });
    expect(readFileSync(daemon, 'utf8')).toContain('ohmcp/identity');
    expect(commandsOn(device)).toContain('service_control start ohmcpd');

    rmSync(join(daemon, '..'), { recursive: true });
    expect(await tool(['deploy', signed])).toMatchObject(failure(/has no ohmcp service/));
    expect(await tool(['deploy', '--stock', signed])).toMatchObject({ status: 0 });
  });

  test('grant and revoke reach an open session, and keep the rest of the file', async () => {
    const device = await (await hostDevice()).boot();
    const servers = JSON.stringify({ notes: (await mockServer()).config });
    device.configure(`\ufeff// The owner's note.\r\n{ "listen": false, "mcpServers": ${servers}, }\r\n`);
    const app = await device.app('com.example.notes').connect();
    const tool = attach(device.root);

    expect(await tool(['grant', 'com.example.notes', 'notes.*', '--deny', 'notes.delete'])).toMatchObject({
      status: 0,
    });
    await expect.poll(() => app.toolNames(), { timeout: 10_000 }).toEqual(['notes__echo']);
    const { stdout } = await tool(['grant', 'com.example.notes', 'maps.*', '--provide']);
    expect(JSON.parse(stdout)).toEqual({
      bundle: 'com.example.notes',
      allow: ['notes.*', 'maps.*'],
      deny: ['notes.delete'],
      provide: true,
    });
    expect(await tool(['revoke', 'com.example.notes'])).toMatchObject({ status: 0 });
    await expect.poll(() => app.toolNames().catch(String), { timeout: 10_000 }).toEqual([]);
    expect(readFileSync(device.statePath('config.json'), 'utf8')).toContain("// The owner's note.");
    writeFileSync(device.statePath('config.json.before-test'), '{}');
    expect(await tool(['grant', 'com.example.notes', '*'])).toMatchObject(failure(/A test was cut off/));
    expect(await tool(['grant', 'a; reboot', '*'])).toMatchObject({ status: 2 });
  });

  test('test runs the hypium suites through the system service, and puts its configuration back', async () => {
    const device = await (await hostDevice()).boot();
    const before = readFileSync(device.statePath('config.json'), 'utf8');
    const tool = await withApp(device, BUNDLE);
    expect(await tool(['test'])).toMatchObject({ status: 0, stdout: expect.stringMatching(/^\d\d cases passed/) });
    expect(readFileSync(device.statePath('config.json'), 'utf8')).toBe(before);
    expect(commandsOn(device)).toContain('fport rm');
  }, 60_000);

  test('test --stock runs the same suites over /ws, with no native module and no permission but INTERNET', async () => {
    const identity = { name: BUNDLE, permissions: ['ohos.permission.INTERNET'] };
    const tool = await withApp(await hostDevice(), identity, { HOST_MODULE: '', LD_PRELOAD: '' });
    expect(await tool(['test', '--stock'])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^\d\d cases passed/),
    });
  }, 60_000);

  test('bench reports latency, throughput and memory', async () => {
    const tool = await withApp(await (await hostDevice()).boot(), BUNDLE);
    const report =
      /^1 in flight: [1-9]\d* calls\/s, p50 [\d.]+ ms.*\n100 in flight: [1-9].*\nDaemon memory: [1-9][\d.]* MB/;
    expect(await tool(['bench', '--round', '200'])).toMatchObject({ status: 0, stdout: expect.stringMatching(report) });
  });
});
