import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Skip } from '../../services/cli/clients/client.ts';
import { ANY_CLIENT, CLIENTS } from '../../services/cli/clients/clients.ts';
import { readServers } from '../../services/cli/clients/read.ts';
import { seeded } from './text.ts';

const KEYS =
  `command args env cwd envFile url baseUrl serverUrl httpUrl type transportType headers oauth auth name timeout
  disabled enabled includeTools environment env_vars http_headers env_http_headers tool_timeout_sec`.split(/\s+/);
const VALUES = [null, true, 0, -1, '', 'x', './x', 'sse', '${env:A}', [], ['x', 1], [null], {}, { path: 1, a: null }];

test("whatever a client's entry holds, it is imported as something that can be launched, or skipped with a reason", async () => {
  const usual = fc.constantFrom({}, { command: 'x' }, { command: ['x'] }, { type: 'http', url: 'https://mcp.example' });
  const odd = fc.dictionary(fc.constantFrom(...KEYS), fc.constantFrom(...VALUES), { maxKeys: 2 });
  const property = fc.asyncProperty(fc.constantFrom(ANY_CLIENT, ...CLIENTS), usual, odd, async (client, base, more) => {
    const file = { path: '/client/mcp.json', value: { [client.key]: { s: { ...base, ...more } } } };
    const [{ entry, skipped }] = await readServers({ client, file, scope: 'user', workspace: undefined });
    if (entry) expect(entry.command ?? entry.url).toMatch(/./);
    else expect(skipped).toBeInstanceOf(Skip);
  });
  await fc.assert(property, seeded());
});
