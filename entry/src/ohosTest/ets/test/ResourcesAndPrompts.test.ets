import { afterAll, beforeAll, describe, expect, it, Level } from '@ohos/hypium';
import type ohmcp from '@ohos/ohmcp';
import { connect } from './support';

export default function resourcesAndPrompts(): void {
  describe('ResourcesAndPrompts', () => {
    let session: ohmcp.Session;
    beforeAll(async () => {
      session = await connect();
    });
    afterAll(() => session.close());

    it('listsAndReadsAResource', Level.LEVEL0, async () => {
      const resource = (await session.listResources()).filter((each) => each.uri.endsWith('architecture.md'))[0];
      expect((await session.readResource(resource.uri))[0].text).assertContain('Architecture');
    });

    it('listsTemplates', Level.LEVEL0, async () => {
      expect((await session.listResourceTemplates())[0].uriTemplate).assertContain('{');
    });

    it('fillsInAPrompt', Level.LEVEL0, async () => {
      const prompt = (await session.listPrompts()).filter((each) => each.name.endsWith('args-prompt'))[0];
      const filled = await session.getPrompt(prompt.name, { 'city': '苏州' });
      expect(filled.messages[0].content.text).assertContain('苏州');
    });
  });
}
