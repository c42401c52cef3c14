import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { atLeast, atMost, type Scenario } from '../harness/report.ts';
import { publicCatalogue, publicSets } from './data.ts';
import { serve } from './gateway.ts';

const cost = (text: string): { bytes: number; tokens: number } => ({
  bytes: Buffer.byteLength(text),
  tokens: countTokens(text),
});

export const tokens: Scenario = {
  name: 'tokens',
  about:
    'what a model reads (o200k), as whole JSON results; a lookup is the list, one search and its first hit described',
  async measure(run) {
    const { full, searching } = await serve(run, publicCatalogue());
    const whole = cost(JSON.stringify(await full.listTools()));
    const compact = cost(JSON.stringify(await full.listTools({ compact: true })));
    const list = JSON.stringify(await searching.listTools());
    const lookups: (typeof whole)[] = [];
    for (const { query } of publicSets().flatMap(({ queries }) => queries)) {
      const found = await searching.callTool('search_tools', { query });
      const [first] = await searching.searchTools(query, 1);
      if (first)
        lookups.push(
          cost(
            list +
              JSON.stringify(found) +
              JSON.stringify(await searching.callTool('describe_tool', { name: first.name })),
          ),
        );
    }
    lookups.sort((a, b) => a.tokens - b.tokens);
    const lookupAt = (share: number): typeof whole => lookups[Math.floor(share * (lookups.length - 1))] as typeof whole;
    return {
      table: {
        'full list': whole,
        'compact list': compact,
        'search mode list': cost(list),
        'lookup, median': lookupAt(0.5),
        'lookup, p95': lookupAt(0.95),
        'lookup, most': lookupAt(1),
      },
      targets: [
        atLeast('compact list, % fewer bytes', 100 - (100 * compact.bytes) / whole.bytes, 60),
        atLeast('compact list, % fewer tokens', 100 - (100 * compact.tokens) / whole.tokens, 60),
        atMost('lookup, median tokens', lookupAt(0.5).tokens, 1000),
        atMost('lookup, p95 tokens', lookupAt(0.95).tokens, 1000),
        atLeast('lookup, median % fewer tokens', 100 - (100 * lookupAt(0.5).tokens) / whole.tokens, 99),
      ],
    };
  },
};
