// The Kit's methods beyond MCP, against the real daemon.
import { describe, expect, test } from 'vitest';
import { mockServer, tools } from '../support/mock.ts';
import { canRunDevice, hostDevice } from './host/device.ts';

const NOTES = 'com.example.notes';
const SETTINGS = 'com.example.settings';

const weather = {
  name: 'get_weather',
  description: 'Gives the weather forecast for a city.',
  inputSchema: { type: 'object', properties: { city: { type: 'string', description: 'The name of the city' } } },
  run: ({ args }) => ({ content: [], structuredContent: { sky: `rain in ${args.city}` } }),
};
const feed = { name: 'feed', run: (call) => `${'苏州 😀 "news"\n'.repeat(500)}edition ${Math.ceil(call.count() / 2)}` };

async function connected(grant = {}) {
  const mock = await mockServer({ tools: [tools.echo, tools.exit, weather, feed] });
  const agents = {
    notes: { bundle: NOTES, allow: ['mock.*'], ...grant },
    settings: { bundle: SETTINGS, approve: true },
  };
  const device = await (await hostDevice()).boot({ mcpServers: { mock: mock.config }, agents });
  return { device, mock, app: await device.app(NOTES).connect() };
}

describe.runIf(canRunDevice)('the Kit', () => {
  test('searches in Chinese, lists compactly and fetches a schema', async () => {
    const { app } = await connected();
    const [hit] = await app.ask('searchTools', '明天天气怎么样', 1);
    expect(hit).toMatchObject({ name: 'mock__get_weather', server: 'mock', tool: 'get_weather' });
    expect(await app.ask('listTools', { compact: true })).toContainEqual(
      expect.objectContaining({ schema_id: hit.schema_id }),
    );
    expect(await app.ask('getToolSchema', { schema_id: hit.schema_id })).toMatchObject({
      inputSchema: weather.inputSchema,
    });
  });

  test('rebuilds whole results from deltas', async () => {
    const { app } = await connected();
    const polls = await app.run(async ({ session }) => {
      const { parse } = JSON;
      let frameChars = 0;
      JSON.parse = (text) => {
        if (text.includes('"jsonrpc"') && text.includes('ohmcp/delta')) frameChars = text.length;
        return parse(text);
      };
      const polls = [];
      while (polls.length < 4)
        polls.push({ ...(await session.callTool('mock.feed', {}, { delta: true })).content[0], frameChars });
      return polls;
    });
    expect(polls.map(({ text }) => text)).toEqual(
      [1, 1, 2, 2].map((edition) => `${'苏州 😀 "news"\n'.repeat(500)}edition ${edition}`),
    );
    expect(polls.map(({ frameChars }) => frameChars > 0 && frameChars < 500)).toEqual([false, true, true, true]);
  });

  test("lets an app with the role decide another's held call", async () => {
    const { app, device, mock } = await connected({ ask: ['mock.echo'] });
    const settings = await device.app(SETTINGS).connect();
    await expect(app.ask('listApprovals')).rejects.toMatchObject({ code: 7000006 });
    const decide = async (approve) => {
      await settings.run(({ events }) => events.splice(0));
      const call = app.text('mock.echo', { approve }).catch(({ code }) => code);
      await settings.heard('approvalsChange');
      await expect
        .poll(() => settings.ask('listApprovals'))
        .toMatchObject([{ agent: 'notes', tool: 'mock__echo', arguments: { approve } }]);
      await settings.ask('decideApproval', (await settings.ask('listApprovals'))[0].id, approve);
      return call;
    };
    expect([await decide(false), await decide(true)]).toEqual([7000009, '{"approve":true}']);
    expect(mock.received('tools/call')).toHaveLength(1);
  });

  test('runs a workflow, and resumes it after SIGKILL without repeating a step', async () => {
    const { app, device, mock } = await connected({ workflows: true });
    const steps = [
      { id: 'sky', tool: 'mock.get_weather', arguments: { city: 'Suzhou' } },
      { id: 'note', tool: 'mock.echo', arguments: { sky: { $from: 'sky', path: '/structuredContent/sky' } } },
    ];
    const done = {
      status: 'completed',
      steps: { note: { result: { content: [{ text: '{"sky":"rain in Suzhou"}' }] } } },
    };
    expect(await app.ask('runWorkflow', { id: 'trip', steps })).toMatchObject(done);
    await device.kill();
    await app.heard('reconnecting');
    await device.boot();
    expect(await app.ask('resumeWorkflow', { id: 'trip' })).toMatchObject(done);
    expect(mock.received('tools/call')).toHaveLength(2);
    const otherUser = await device.app({ name: NOTES, userId: 101 }).connect();
    await expect(otherUser.ask('resumeWorkflow', { id: 'trip' })).rejects.toMatchObject({ code: 401 });
  });

  test("gives each of the service's refusals its code", async () => {
    const rules = [{ tool: 'mock.echo', arguments: { properties: { folder: { const: 'trips' } } } }];
    const { app } = await connected({ rules, rateLimit: { perMinute: 1, burst: 2 } });
    const errors = [];
    for (const tool of ['echo', 'exit', 'feed', 'feed'])
      errors.push(await app.text(`mock.${tool}`).catch((error) => error));
    expect(errors.slice(0, 2)).toMatchObject([{ code: 7000006 }, { code: 7000002 }]);
    expect(errors[3]).toMatchObject({ code: 7000007, data: { retryAfterMs: expect.any(Number) } });
  });
});
