// Apps that offer tools to other apps.
import { describe, expect, test } from 'vitest';
import { until } from '../support/wait.ts';
import { canRunDevice, hostDevice } from './host/device.ts';

const NOTES = 'com.example.notes';
const ASSISTANT = 'com.example.assistant';
const agents = {
  notes: { bundle: NOTES, provide: true },
  assistant: { bundle: ASSISTANT, allow: [`${NOTES}.*`] },
  game: { bundle: 'com.example.game', provide: true },
};

/** Offers a tool that answers with who offers it and who calls. */
const offer = (app, tool = {}) =>
  app.run(
    ({ session }, tool) =>
      session.registerTool({ name: 'who', inputSchema: { type: 'object' }, ...tool }, (_, { caller }) => ({
        content: [],
        structuredContent: { provider: `${process.env.HOST_NAME} ${process.env.HOST_USER}`, caller },
      })),
    tool,
  );
const who = async (app) => (await app.ask('callTool', `${NOTES}.who`)).structuredContent;

async function connected(...identities) {
  const device = await (await hostDevice()).boot({ agents });
  return [device, ...(await Promise.all(identities.map((identity) => device.app(identity).connect())))];
}

describe.runIf(canRunDevice)('an app as a provider', () => {
  test('is called by another app, learns who that is, and leaves with its process', async () => {
    const [, notes, assistant] = await connected(NOTES, { name: ASSISTANT, appIndex: 2 });
    await offer(notes);
    expect(await who(assistant)).toEqual({
      provider: `${NOTES} 100`,
      caller: { agent: 'assistant', bundle: ASSISTANT, userId: 100, appIndex: 2 },
    });
    await notes.quit();
    await until(async () => (await assistant.toolNames()).length === 0);
  });

  test('needs the provide grant, and its callers need theirs', async () => {
    const [, notes, assistant, game] = await connected(NOTES, ASSISTANT, 'com.example.game');
    await expect(offer(assistant)).rejects.toMatchObject({ code: 7000006 });
    await offer(notes);
    await expect(who(game)).rejects.toMatchObject({ code: 401 });
  });

  test("cannot offer under another bundle's name", async () => {
    const [, notes, assistant, game] = await connected(NOTES, ASSISTANT, 'com.example.game');
    for (const name of [`${NOTES}.who`, 'com_example_notes__who', 'who']) await offer(game, { name }).catch(() => {});
    expect(await assistant.toolNames()).toEqual([]);
    await offer(notes);
    expect((await who(assistant)).provider).toBe(`${NOTES} 100`);
  });

  test('serves only its own device user', async () => {
    const [, notes, assistant, otherNotes, otherAssistant] = await connected(
      NOTES,
      ASSISTANT,
      { name: NOTES, userId: 101 },
      { name: ASSISTANT, userId: 101 },
    );
    await offer(notes);
    expect(await otherAssistant.toolNames()).toEqual([]);
    await expect(who(otherAssistant)).rejects.toMatchObject({ code: 401 });
    await offer(otherNotes);
    expect((await who(otherAssistant)).provider).toBe(`${NOTES} 101`);
    expect((await who(assistant)).provider).toBe(`${NOTES} 100`);
  });

  test('answers each caller anew, even for a tool that says it may be cached', async () => {
    const [, notes, ...callers] = await connected(NOTES, ASSISTANT, { name: ASSISTANT, appIndex: 1 });
    await offer(notes, { annotations: { readOnlyHint: true }, 'x-ohmcp': { cacheable: true, cacheTtlMs: 600_000 } });
    for (const [appIndex, caller] of callers.entries()) expect((await who(caller)).caller.appIndex).toBe(appIndex);
  });

  test('keeps its other tools when one is refused, and offers them again after a restart', async () => {
    const [device, notes, assistant] = await connected(NOTES, ASSISTANT);
    const outcomes = await Promise.allSettled([
      offer(notes, { name: 'bad', inputSchema: { type: 'array' } }),
      offer(notes),
    ]);
    expect(outcomes).toMatchObject([{ reason: { code: 401 } }, { status: 'fulfilled' }]);
    await device.kill();
    await device.boot();
    await Promise.all([notes.heard('connected'), assistant.heard('connected')]);
    expect(await assistant.toolNames()).toHaveLength(1);
    expect((await who(assistant)).provider).toBe(`${NOTES} 100`);
  });
});
