import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { ToolDefinition } from '../../../core/protocol/types.ts';
import { asText } from '../exact-json.ts';
import { count, reveal } from '../format.ts';
import { useLive } from '../live.ts';
import { Empty, Icon, Pending } from '../parts/basics.tsx';
import { linkTo } from '../route.ts';
import { t } from '../words.ts';
import { Trial } from './trial.tsx';

const ROWS = 60;
const HITS = 30;
const PREVIEW_CHARS = 160;

type Tools = Map<string, ToolDefinition>;

export function Tools({ query }: { query: URLSearchParams }): VNode {
  const { data, error } = useLive<{ tools: ToolDefinition[] }>('tools/list');
  const tools: Tools = useMemo(() => new Map(data?.tools.map((tool) => [tool.name, tool])), [data]);
  if (!data) return <Pending error={error} />;
  const chosen = tools.get(query.get('name') ?? '');
  return (
    <div class={chosen ? 'split chosen' : 'split'}>
      <Finder tools={tools} chosen={chosen} firstSearch={query.get('search') ?? ''} />
      <div class="card detail">
        {chosen ? <Trial key={chosen.name} tool={chosen} /> : <Empty icon="tools">{t('pickTool')}</Empty>}
      </div>
    </div>
  );
}

function Finder({ tools, chosen, firstSearch }: { tools: Tools; chosen?: ToolDefinition; firstSearch: string }): VNode {
  const [search, setSearch] = useState(firstSearch);
  const [rows, setRows] = useState(ROWS);
  const found = useFound(tools, search.trim());
  return (
    <div class="card flush list">
      <label class="search">
        <Icon name="search" />
        <input
          type="search"
          placeholder={t('searchTools')}
          aria-label={t('searchTools')}
          value={search}
          onInput={({ currentTarget }) => {
            setSearch(currentTarget.value);
            setRows(ROWS);
          }}
        />
        <output class="muted">{count(found.length)}</output>
      </label>
      <div class="choices" key={search}>
        {found.length === 0 && <Empty icon="search">{t('noMatch')}</Empty>}
        {found.slice(0, rows).map(({ name, description }) => (
          <a key={name} href={linkTo('tools', { name })} aria-current={name === chosen?.name}>
            <span class="name clip">{name}</span>
            <span class="muted clip">{reveal(asText(description).slice(0, PREVIEW_CHARS))}</span>
          </a>
        ))}
        {found.length > rows && (
          <button type="button" class="button quiet" onClick={() => setRows(rows + 4 * ROWS)}>
            {t('showMore')}
          </button>
        )}
      </div>
    </div>
  );
}

/** Names that hold the text come first, since half a word means nothing to the daemon's search. */
function useFound(tools: Tools, search: string): ToolDefinition[] {
  const method = search ? 'ohmcp/tools.search' : undefined;
  const hits = useLive<{ tools: { name: string }[] }>(method, { query: search, limit: HITS }).data?.tools;
  return useMemo(() => {
    const part = search.toLowerCase().replace('.', '__');
    const named = [...tools.values()].filter(({ name }) => name.toLowerCase().includes(part));
    return [...new Set([...named, ...(hits ?? []).flatMap(({ name }) => tools.get(name) ?? [])])];
  }, [tools, search, hits]);
}
