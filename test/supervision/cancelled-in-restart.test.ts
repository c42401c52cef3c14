import { expect, test } from 'vitest';
import { textOf } from '../support/client.ts';
import { startDaemon } from '../support/daemon.ts';
import { tools } from '../support/mock.ts';
import { until } from '../support/wait.ts';
import { supervise } from './setup.ts';

test('a call that a stopping daemon put off, and its client then cancelled, does not run on the next', async () => {
  const meet = { name: 'meet', run: (call) => call.gather(2).then(() => 'met') };
  const { daemon, client: owner, config, mock } = await supervise({ tools: [tools.count, meet] }, { scope: 'shared' });
  const client = await daemon.connect('stdio');
  const holding = client.call('m__meet');
  await mock.waitFor('tools/call');
  void daemon.stop();
  await until(async () => (await owner.request('ping')).error);
  void client.request('tools/call', { name: 'm__count' }, { id: 'dropped' });
  // An invalid line is answered even now, and so shows that the one before it has been put off.
  await client.request(7);
  await client.notify('notifications/cancelled', { requestId: 'dropped' });
  await client.request(7);
  process.kill(daemon.pid, 'SIGKILL');
  await holding;
  await startDaemon(config, { home: daemon.home });
  expect(textOf(await client.call('m__count'))).toBe('1');
});
