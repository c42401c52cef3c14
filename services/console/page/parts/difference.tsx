import { diffWordsWithSpace } from 'diff';
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { asText } from '../exact-json.ts';
import { reveal } from '../format.ts';

const PATIENCE_MS = 200;

/** Word by word. Texts that differ too much for that are shown one after the other. */
export function Difference({ before, after }: { before: unknown; after: unknown }): VNode {
  const [from, to] = [reveal(asText(before)), reveal(asText(after))];
  const parts = useMemo(() => {
    const words = diffWordsWithSpace(from, to, { timeout: PATIENCE_MS });
    if (!words) return [<del key="from">{from}</del>, <ins key="to">{to}</ins>];
    return words.map(({ value, added, removed }) =>
      added ? <ins>{value}</ins> : removed ? <del>{value}</del> : value,
    );
  }, [from, to]);
  return (
    <div class="code">
      <pre>{parts}</pre>
    </div>
  );
}
