// The SystemAbility and the InnerKit, from a native service under the sanitizers.
import { describe, expect, test } from 'vitest';
import { canRunDevice, hostDevice } from './host/device.ts';

const PING = '{"jsonrpc":"2.0","id":1,"method":"ping"}';
const SERVICE = { kind: 'native', name: 'assistant' };

const open = async (device, identity, count = 1) =>
  JSON.parse(await device.nativeService(identity, 'sessions', String(count), PING));

describe.runIf(canRunDevice)('the ability', () => {
  test.each([
    [
      { name: 'com.example.notes', userId: 101, appIndex: 2 },
      { bundle: 'com.example.notes', userId: 101, appIndex: 2 },
    ],
    [SERVICE, { bundle: 'native:assistant', userId: 0, appIndex: 0 }],
  ])('tells the daemon who %o is', async (identity, params) => {
    const device = await hostDevice();
    const daemon = await device.impersonateDaemon();
    expect(await open(device, identity)).toMatchObject({ status: 0, reply: { id: 1 } });
    expect(daemon.received('ohmcp/identity')).toEqual([{ jsonrpc: '2.0', method: 'ohmcp/identity', params }]);
  });

  test.each([
    ['an app without the permission', { name: 'com.example.notes', permissions: ['ohos.permission.INTERNET'] }],
    ['a service without the permission', { ...SERVICE, permissions: [] }],
    ['a shell', { kind: 'shell', name: 'sh' }],
    ['an app on another device', { kind: 'remote', name: 'com.example.notes' }],
    ['a name that would break out of the frame', { name: 'a","bundle":"com.example.bank' }],
    ["an app with a service's name", { name: 'native:assistant' }],
  ])('refuses %s, and does not connect', async (_, identity) => {
    const device = await hostDevice();
    const daemon = await device.impersonateDaemon();
    expect(await open(device, identity)).toMatchObject({ status: 201, leaked: 0 });
    expect(daemon.sockets).toEqual([]);
  });

  test('answers only its own interface and method', async () => {
    const device = await hostDevice();
    const raw = async (code, token) => Number(await device.nativeService(SERVICE, 'raw', code, token));
    expect(await raw('1', 'OHOS.Ohmcp.IOhmcpService')).toBe(0);
    expect(await raw('1', 'OHOS.Other')).toBe(301);
    expect(await raw('2', 'OHOS.Ohmcp.IOhmcpService')).toBe(303);
  });

  test('says that the daemon is down, to callers and to hidumper', async () => {
    const device = await hostDevice();
    expect(await open(device, SERVICE, 100)).toMatchObject({ status: 7000001, leaked: 0 });
    expect(await device.nativeService(SERVICE, 'dump')).toMatch(/daemon: not accepting\n.*unreachable: 1\n/s);
    await device.impersonateDaemon();
    expect(await device.nativeService(SERVICE, 'dump')).toMatch(/daemon: accepting\nsessions opened: 1\n/);
  });

  test('leaks no descriptor in 1,000 sessions, and hands out none that a child would inherit', async () => {
    const device = await hostDevice();
    await device.impersonateDaemon();
    expect(await open(device, SERVICE, 1000)).toMatchObject({ status: 0, leaked: 0, inheritable: 0 });
  });
});
