import { afterEach, beforeEach, describe, expect, it, Level } from '@ohos/hypium';
import ohmcp from '@ohos/ohmcp';
import { BUNDLE, codeOf, connect, messageTool, saying, textResult, until } from './support';

export default function offering(): void {
  describe('Offering', () => {
    let provider: ohmcp.Session;
    let caller: ohmcp.Session;
    const isListed = async (name: string): Promise<boolean> =>
      (await caller.listTools()).some((tool) => tool.name.endsWith(`__${name}`));

    beforeEach(async () => {
      provider = await connect();
      caller = await connect();
    });
    afterEach(() => {
      provider.close();
      caller.close();
    });

    it('runsTheHandlerAndSaysWhoCalls', Level.LEVEL0, async () => {
      await provider.registerTool(messageTool('greet'), (args, context) =>
        textResult(`${args.message}, ${context.caller.agent}`),
      );
      const result = await caller.callTool(`${BUNDLE}.greet`, saying('Hello'));
      expect(result.content[0].text).assertEqual(`Hello, ${BUNDLE}`);
    });

    it('announcesToolsThatComeAndGo', Level.LEVEL0, async () => {
      let changes = 0;
      caller.on('toolsChange', () => changes++);
      await provider.registerTool(messageTool('brief'), () => textResult(''));
      await until(() => changes > 0);
      expect(await isListed('brief')).assertTrue();
      await provider.unregisterTool('brief');
      expect(await isListed('brief')).assertFalse();
    });

    it('withdrawsToolsOnClose', Level.LEVEL0, async () => {
      await provider.registerTool(messageTool('leaving'), () => textResult(''));
      provider.close();
      await until(async () => !(await isListed('leaving')));
      expect(await codeOf(caller.callTool(`${BUNDLE}.leaving`, saying('')))).assertEqual(401);
    });

    it('turnsAThrowIntoAnErrorResult', Level.LEVEL0, async () => {
      await provider.registerTool(messageTool('failing'), () => {
        throw new Error('No seats left');
      });
      const result = await caller.callTool(`${BUNDLE}.failing`, saying(''));
      expect(result.isError).assertTrue();
      expect(result.content[0].text).assertEqual('No seats left');
    });

    it('carriesProgressUpAndCancellationDown', Level.LEVEL0, async () => {
      let handlerHeard = false;
      await provider.registerTool(messageTool('waiting'), async (_, context) => {
        context.reportProgress({ progress: 1, message: 'started' });
        await until(() => context.signal.cancelled);
        handlerHeard = true;
        return textResult('');
      });
      const signal = new ohmcp.CancelSignal();
      const call = caller.callTool(`${BUNDLE}.waiting`, saying(''), {
        signal: signal,
        onProgress: () => signal.cancel(),
      });
      expect(await codeOf(call)).assertEqual(ohmcp.ErrorCode.CANCELLED);
      await until(() => handlerHeard);
    });
  });
}
