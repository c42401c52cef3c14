import { type Embeddings, fuse } from '../../core/search/embeddings.ts';
import type { Daemon } from '../../daemon/daemon.ts';
import { followEmbeddings } from '../../daemon/search/feature.ts';
import { mountBuiltin } from './builtins.ts';

export function addKnowledge(daemon: Daemon): void {
  let embeddings: Embeddings | undefined;
  followEmbeddings(daemon, (current) => {
    embeddings = current;
  });

  async function reorder(query: string, texts: string[]): Promise<number[] | undefined> {
    const nearest = texts.length > 1 ? await embeddings?.nearest(query, texts, texts.length) : undefined;
    return nearest && fuse(nearest, [...texts.keys()]);
  }

  mountBuiltin(daemon, 'knowledge', async (settings, site) => {
    const { createKnowledge } = await import('../../builtins/knowledge/server.ts');
    const { termsOf } = await import('../../core/search/text.ts');
    return createKnowledge(settings, site, { analyse: termsOf, reorder });
  });
}
