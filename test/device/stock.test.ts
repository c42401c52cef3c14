// What differs over the WebSocket. The hypium suites run over it in device-tool.test.ts.
import { describe, expect, test } from 'vitest';
import { startDaemon } from '../support/daemon.ts';
import { mockServer, tools } from '../support/mock.ts';
import { canRunDevice, hostDevice } from './host/device.ts';

const TOKEN = 'token-of-the-notes-app-0123456789';

async function stockDevice(permissions = ['ohos.permission.INTERNET']) {
  const mock = await mockServer({ tools: [tools.echo, tools.hang] });
  const config = { mcpServers: { mock: mock.config }, agents: { notes: { token: TOKEN, allow: ['*'] } } };
  const daemon = await startDaemon(config);
  const app = (await hostDevice()).app({ name: 'com.example.notes', permissions }, { HOST_MODULE: '', LD_PRELOAD: '' });
  return { mock, config, daemon, app, url: `${daemon.url.replace('http', 'ws')}/ws` };
}

describe.runIf(canRunDevice)('on a stock device', () => {
  test('connect says what is wrong, and takes pasted values', async () => {
    const { app, url } = await stockDevice();
    await expect(app.connect({ url, token: 'wrong' })).rejects.toMatchObject({
      code: 201,
      message: expect.stringContaining('token'),
    });
    await expect(app.connect({ url: url.replace(/\/ws$/, '/mcp'), token: TOKEN })).rejects.toMatchObject({ code: 401 });
    await app.connect({ url: ` ${url}`, token: `${TOKEN}\r\n` });
    expect(await app.text('mock.echo')).toBe('{}');
  });

  test('an app without INTERNET gets 201', async () => {
    const { app, url } = await stockDevice([]);
    await expect(app.connect({ url, token: TOKEN })).rejects.toMatchObject({
      code: 201,
      message: expect.stringContaining('INTERNET'),
    });
  });

  test('a session outlives a restart without repeating a call, and closes when its token is revoked', async () => {
    const { app, url, daemon, config, mock } = await stockDevice();
    await app.connect({ url, token: TOKEN });
    const underWay = app.text('mock.hang').catch((error) => error);
    await mock.waitFor('tools/call');
    await daemon.stop('SIGKILL');
    expect(await underWay).toMatchObject({ code: 7000002 });
    const restarted = await startDaemon(config, { port: new URL(url).port });
    expect(await app.text('mock.echo')).toBe('{}');
    expect(mock.received('tools/call')).toHaveLength(2);

    restarted.writeConfig({ ...config, agents: {} });
    await app.heard('closed');
  });
});
