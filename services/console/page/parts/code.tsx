import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { asText } from '../exact-json.ts';
import { count, reveal } from '../format.ts';
import { t } from '../words.ts';

/** Laying out much more takes long enough to be felt. */
const SHOWN_CHARS = 20_000;
const TOKEN = /("(?:[^"\\]|\\.)*":?|-?\d[\d.e+-]*|true|false|null)/i;

/** A string as plain text, and anything else as coloured JSON. */
export function Code({ value }: { value: unknown }): VNode {
  const [isWhole, setWhole] = useState(false);
  const text = useMemo(() => reveal(asText(value)), [value]);
  const isCut = text.length > SHOWN_CHARS && !isWhole;
  const isColoured = typeof value !== 'string' && text.length <= SHOWN_CHARS;
  const content = useMemo(
    () => (isColoured ? text.split(TOKEN).map(coloured) : text.slice(0, isCut ? SHOWN_CHARS : undefined)),
    [text, isCut, isColoured],
  );
  return (
    <div class="code">
      <pre>{content}</pre>
      {isCut && (
        <button type="button" class="button" onClick={() => setWhole(true)}>
          {t('showAll', count(text.length))}
        </button>
      )}
    </div>
  );
}

function coloured(part: string, index: number): VNode | string {
  if (index % 2 === 0) return part;
  return <span class={part.endsWith(':') ? 'key' : part.startsWith('"') ? 'string' : 'literal'}>{part}</span>;
}
