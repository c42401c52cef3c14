import { afterAll, beforeAll, describe, expect, it, Level } from '@ohos/hypium';
import ohmcp from '@ohos/ohmcp';
import { codeOf, connect, saying } from './support';

const ECHO = 'everything__echo';
const SLOW = 'everything__trigger-long-running-operation';

interface Slowness {
  duration: number;
  steps: number;
}

const BRIEFLY: Slowness = { duration: 0.2, steps: 4 };
const FOR_LONG: Slowness = { duration: 20, steps: 400 };

export default function calling(): void {
  describe('Calling', () => {
    let session: ohmcp.Session;
    beforeAll(async () => {
      session = await connect();
    });
    afterAll(() => session.close());

    it('listsToolsWithTheirSchemas', Level.LEVEL0, async () => {
      const echo = (await session.listTools()).find((tool) => tool.name === ECHO);
      expect(JSON.stringify(echo?.inputSchema)).assertContain('"message"');
    });

    it('keepsTextAsItIs', Level.LEVEL0, async () => {
      const text = '苏州 😀 "quoted" \\ \n\u0000 end';
      expect((await session.callTool(ECHO, saying(text))).content[0].text).assertEqual(`Echo: ${text}`);
    });

    it('carriesMegabytesBothWays', Level.LEVEL1, async () => {
      const text = '园林😀'.repeat(300000);
      expect((await session.callTool(ECHO, saying(text))).content[0].text === `Echo: ${text}`).assertTrue();
    });

    it('givesEachCallInFlightItsOwnAnswer', Level.LEVEL0, async () => {
      const texts = new Array<string>(50).fill('call').map((word, index) => `${word} ${index}`);
      const results = await Promise.all(texts.map((text) => session.callTool(ECHO, saying(text))));
      expect(results.map((result) => result.content[0].text).join()).assertEqual(`Echo: ${texts.join(',Echo: ')}`);
    });

    it('reportsProgress', Level.LEVEL0, async () => {
      const seen: string[] = [];
      await session.callTool(SLOW, BRIEFLY, { onProgress: (step) => seen.push(`${step.progress}/${step.total}`) });
      expect(seen.slice(0, 3).join()).assertEqual('1/4,2/4,3/4');
    });

    it('timesOut', Level.LEVEL0, async () => {
      expect(await codeOf(session.callTool(SLOW, FOR_LONG, { timeout: 50 }))).assertEqual(ohmcp.ErrorCode.TIMEOUT);
    });

    it('cancels', Level.LEVEL0, async () => {
      const signal = new ohmcp.CancelSignal();
      const call = session.callTool(SLOW, FOR_LONG, { signal: signal, onProgress: () => signal.cancel() });
      expect(await codeOf(call)).assertEqual(ohmcp.ErrorCode.CANCELLED);
      expect(await codeOf(session.callTool(ECHO, saying('late'), { signal: signal }))).assertEqual(
        ohmcp.ErrorCode.CANCELLED,
      );
    });

    it('refusesWrongParametersWith401', Level.LEVEL0, async () => {
      expect(await codeOf(session.callTool(''))).assertEqual(401);
      expect(await codeOf(session.callTool('no_such_tool'))).assertEqual(401);
      expect(await codeOf(session.callTool(ECHO, BRIEFLY))).assertEqual(401);
      expect(await codeOf(session.callTool(ECHO, saying('hello'), { timeout: -1 }))).assertEqual(401);
    });

    it('failsUnansweredCallsOnClose', Level.LEVEL0, async () => {
      const other = await connect();
      const call = other.callTool(SLOW, FOR_LONG, { onProgress: () => other.close() });
      expect(await codeOf(call)).assertEqual(ohmcp.ErrorCode.CLOSED);
      expect(other.state).assertEqual('closed');
      expect(await codeOf(other.listTools())).assertEqual(ohmcp.ErrorCode.CLOSED);
    });
  });
}
