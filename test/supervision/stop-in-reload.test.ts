import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Daemon } from '../../services/daemon/daemon.ts';
import { Home } from '../../services/daemon/home.ts';
import { temporaryFolder } from '../support/cleanup.ts';
import { mockServer } from '../support/mock.ts';

test('a daemon that is stopped in the middle of a reload starts no server', async () => {
  const home = new Home(temporaryFolder());
  const write = (mcpServers) => writeFileSync(home.config, JSON.stringify({ listen: false, mcpServers }));
  write({});
  const daemon = await Daemon.start({ home, features: [] });
  daemon.serverSources.push(() => daemon.stop().then(() => []));
  write({ late: (await mockServer()).config });
  await daemon.reload();
  expect(daemon.broker.servers.active).toHaveLength(0);
});
