import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PassageIndex } from '../../services/builtins/knowledge/passage-index.ts';
import { linesOf, passagesOf } from '../../services/builtins/knowledge/passages.ts';
import { termsOf } from '../../services/core/search/text.ts';

const documentOf = (text, name = 'x') => ({ name, bytes: Buffer.from(text) });

test('passages hold all of any text, cut no character, and know their lines', () => {
  const piece = fc.tuple(
    fc.constantFrom('a', ' ', '\n', '\r\n', '\r', '# h', '```', '园', '。', '😀'),
    fc.constantFrom(1, 1, 2, 299, 400, 1199),
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
      const text = pieces.map(([unit, times]) => unit.repeat(times)).join('');
      const document = documentOf(text);
      const passages = [...passagesOf(document)].filter(({ start, end }) => end > start);
      expect(passages.flatMap(linesOf).join('').replace(/\s/g, '')).toBe(text.replace(/\s/g, ''));
      for (const { start, end, firstLine } of passages) {
        expect(end - start).toBeLessThanOrEqual(1200);
        expect(firstLine).toBe(document.bytes.toString('utf8', 0, start).split(/\r\n|\r|\n/).length);
      }
    }),
    { seed: 8, numRuns: 400 },
  );
});

test('after any adding and removing, a word finds exactly the documents that hold it', async () => {
  const words = ['apple', 'pear', 'plum', '苹果'];
  // Enough distinct terms that documents straddle segments.
  const filler = Array.from({ length: 25_000 }, (_, at) => String(at)).join(' ');
  const change = fc.tuple(fc.nat(5), fc.option(fc.tuple(fc.subarray(words), fc.boolean())));
  await fc.assert(
    fc.asyncProperty(fc.array(change, { minLength: 8, maxLength: 16 }), async (changes) => {
      const index = new PassageIndex(termsOf, new AbortController().signal);
      const held = new Map();
      for (const [name, content] of changes) {
        if (held.has(name)) await index.remove(held.get(name));
        held.delete(name);
        if (!content) continue;
        held.set(name, documentOf(`${content[0].join(' ')}\n${content[1] ? filler : ''}`, `n${name}`));
        await index.add(held.get(name));
      }
      for (const word of words) {
        const expected = [...held.values()].filter(({ bytes }) => bytes.includes(word)).map(({ name }) => name);
        expect(
          index
            .search(word, 30)
            .passages.map(({ document }) => document.name)
            .sort(),
        ).toEqual(expected.sort());
      }
    }),
    { seed: 8, numRuns: 10 },
  );
});
