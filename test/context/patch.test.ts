import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyPatch } from '../../services/core/context/delta-client.ts';
import { makePatch } from '../../services/core/context/patch.ts';

// Few symbols make for many false matches, and these emoji share their halves.
const text = fc.string({ unit: fc.constantFrom('a', 'b', '"', '汉', '😀', '😁', '🈀'), maxLength: 300, size: 'max' });
const sizeOf = (patch) => JSON.stringify(patch).length;
const rows = (count, row) =>
  JSON.stringify(
    Array.from({ length: count }, (_, id) => ({
      id,
      name: `item ${id}`,
      note: 'in stock at the usual place',
      ...row?.(id),
    })),
  );

test('any rearrangement is rebuilt exactly, and no piece splits a character', () => {
  const property = fc.property(
    fc.array(text, { minLength: 1 }),
    fc.array(fc.oneof(fc.nat(), text)),
    (parts, recipe) => {
      const base = parts.join('');
      const next = recipe.map((step) => (typeof step === 'string' ? step : parts[step % parts.length])).join('');
      const patch = makePatch(base, next);
      expect(applyPatch(base, patch)).toBe(next);
      for (const piece of patch) expect(applyPatch(base, [piece]).isWellFormed()).toBe(true);
    },
  );
  fc.assert(property, { seed: 6, numRuns: 500 });
});

test.each([
  ['one value', (id) => id === 5000 && { name: 'renamed' }, 100],
  ['a value in every hundredth row', (id) => id % 100 === 0 && { sold: id }, 5000],
])('a change of %s costs little', (_, change, most) => {
  expect(sizeOf(makePatch(rows(10_000), rows(10_000, change)))).toBeLessThan(most);
});

test('moved, dropped and added stretches cost little more than what is new', () => {
  const base = rows(10_000);
  const next = `${base.slice(400_000)}${'new '.repeat(1000)}${base.slice(0, 200_000)}`;
  expect(sizeOf(makePatch(base, next))).toBeLessThan(5000);
});
