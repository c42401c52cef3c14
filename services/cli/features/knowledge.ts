import { Embeddings, fuse } from '../../core/search/embeddings.ts';
import type { Daemon } from '../../daemon/daemon.ts';
import { configuredEmbedder } from '../../daemon/search/feature.ts';
import { mountBuiltin } from './builtins.ts';

export function addKnowledge(daemon: Daemon): void {
  let model: { entry: string | undefined; embeddings: Embeddings | undefined } | undefined;

  async function reorder(query: string, texts: string[]): Promise<number[] | undefined> {
    // Vectors are kept for as long as the model stays the same.
    const entry = JSON.stringify(daemon.config.models?.embeddings);
    if (!model || model.entry !== entry) {
      const embed = configuredEmbedder(daemon);
      model = { entry, embeddings: embed && new Embeddings(daemon.broker.host, embed) };
    }
    const nearest = texts.length > 1 ? await model.embeddings?.nearest(query, texts, texts.length) : undefined;
    return nearest && fuse(nearest, [...texts.keys()]);
  }

  mountBuiltin(daemon, 'knowledge', async (settings, site) => {
    const { createKnowledge } = await import('../../builtins/knowledge/server.ts');
    const { termsOf } = await import('../../core/search/text.ts');
    return createKnowledge(settings, site, { analyse: termsOf, reorder });
  });
}
