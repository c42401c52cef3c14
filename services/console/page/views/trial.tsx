import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { ToolDefinition } from '../../../core/protocol/types.ts';
import { ask } from '../daemon.ts';
import { asText, parseExactly } from '../exact-json.ts';
import { duration, reveal } from '../format.ts';
import { Badge, Disclosure, Icon } from '../parts/basics.tsx';
import { Code } from '../parts/code.tsx';
import { OutcomeBadge } from '../parts/outcome.tsx';
import { linkTo } from '../route.ts';
import { t } from '../words.ts';
import { ArgumentsForm } from './arguments-form.tsx';

/** Not SVG, which is a document. */
const PICTURE = /^image\/(?:png|jpeg|gif|webp)$/;

type Content = { type?: unknown; text?: unknown; mimeType?: unknown; data?: unknown } | null;

interface Result {
  content?: Content[];
  structuredContent?: unknown;
  isError?: unknown;
  _meta?: Record<string, unknown>;
}

/** One tool, with a form to call it. */
export function Trial({ tool }: { tool: ToolDefinition }): VNode {
  const [isBusy, setBusy] = useState(false);
  const [answer, setAnswer] = useState<{ result: Result; tookMs: number }>();
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => heading.current?.focus(), []);

  async function run(args: string): Promise<void> {
    setBusy(true);
    setAnswer(undefined);
    const started = performance.now();
    const result = await ask<Result>('tools/call', `{"name":${JSON.stringify(tool.name)},"arguments":${args}}`).catch(
      ({ message }): Result => ({ isError: true, content: [{ type: 'text', text: message }] }),
    );
    setAnswer({ result, tookMs: performance.now() - started });
    setBusy(false);
  }

  const isReadOnly = tool.annotations?.readOnlyHint === true;
  return (
    <div class="divided">
      <div class="item">
        <a class="back" href={linkTo('tools')}>
          <Icon name="back" />
          {t('allTools')}
        </a>
        <div class="row wrap">
          <h2 class="name" ref={heading} tabIndex={-1}>
            {tool.name}
          </h2>
          <Badge tone={isReadOnly ? 'good' : 'warn'}>{t(isReadOnly ? 'readOnly' : 'mayWrite')}</Badge>
        </div>
        {tool.description && <p class="prose">{reveal(asText(tool.description))}</p>}
        <Disclosure title={t('schema')}>
          <Code value={tool} />
        </Disclosure>
      </div>
      <div class="item">
        <ArgumentsForm key={JSON.stringify(tool.inputSchema)} schema={tool.inputSchema} isBusy={isBusy} run={run} />
      </div>
      {answer && <Answer {...answer} />}
    </div>
  );
}

function Answer({ result, tookMs }: { result: Result; tookMs: number }): VNode {
  const { content, structuredContent, isError, _meta } = result;
  const shown =
    Array.isArray(content) && content.length > 0 ? (
      content.map(contentOf)
    ) : (
      <Code value={structuredContent ?? result} />
    );
  const section = useRef<HTMLElement>(null);
  useEffect(() => void section.current?.scrollIntoView({ block: 'nearest' }), []);
  return (
    <section class="item" aria-label={t('result')} ref={section}>
      <div class="row" role="status">
        <h3>{t('result')}</h3>
        <OutcomeBadge outcome={isError === true ? 'failed' : 'ok'} />
        {_meta?.['ohmcp/cached'] === true && <Badge tone="accent">{t('cached')}</Badge>}
        <span class="muted end">{duration(tookMs)}</span>
      </div>
      {shown}
      <Disclosure title={t('wholeResult')}>
        <Code value={result} />
      </Disclosure>
    </section>
  );
}

function contentOf(item: Content): VNode {
  if (item?.type === 'image' && PICTURE.test(asText(item.mimeType))) {
    return <img class="picture" alt={t('result')} src={`data:${item.mimeType};base64,${item.data}`} />;
  }
  return <Code value={item?.type === 'text' ? readable(asText(item.text)) : item} />;
}

/** Many tools answer with JSON on one line. */
function readable(text: string): unknown {
  try {
    return /^[[{]/.test(text) ? parseExactly(text) : text;
  } catch {
    return text;
  }
}
