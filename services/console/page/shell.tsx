import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useErrorBoundary, useRef } from 'preact/hooks';
import type { ServerStatus } from '../../core/admin/servers.ts';
import { connection, signOut } from './daemon.ts';
import { duration } from './format.ts';
import { useLive } from './live.ts';
import { Icon, Logo, Notice } from './parts/basics.tsx';
import { prefer, preferences } from './preferences.ts';
import { linkTo, route } from './route.ts';
import { useStore } from './store.ts';
import { Agents } from './views/agents.tsx';
import { Approvals, useWaiting } from './views/approvals.tsx';
import { Calls } from './views/calls.tsx';
import { Overview } from './views/overview.tsx';
import { Servers } from './views/servers.tsx';
import { Tools } from './views/tools.tsx';
import { Workflows } from './views/workflows.tsx';
import { t } from './words.ts';

const PAGES = ['overview', 'servers', 'tools', 'agents', 'approvals', 'calls', 'workflows'] as const;
type Page = (typeof PAGES)[number];

interface Status {
  version: string;
  uptimeMs: number;
  configError?: string;
  servers: ServerStatus[];
}

export function Shell(): VNode {
  const { page: wanted, query } = useStore(route);
  const page = PAGES.find((name) => name === wanted) ?? 'overview';
  const { data: status } = useLive<Status>('ohmcp/daemon.status', {}, 2000);
  const waiting = useWaiting();
  const decisions = (waiting.approvals?.length ?? 0) + (waiting.changes?.length ?? 0);
  const failed = status?.servers.filter(({ state }) => state === 'failed').length;
  const main = useRef<HTMLElement>(null);

  const title = `${decisions ? `(${decisions}) ` : ''}${t(page)} · ohmcp`;
  useEffect(() => {
    document.title = title;
  }, [title]);
  useEffect(() => void scrollTo(0, 0), [page]);

  const views: Record<Page, VNode> = {
    overview: <Overview hasServers={status?.servers.length !== 0} />,
    servers: <Servers servers={status?.servers} />,
    tools: <Tools query={query} />,
    agents: <Agents />,
    approvals: <Approvals {...waiting} />,
    calls: <Calls troubled={query.has('troubled')} />,
    workflows: <Workflows query={query} />,
  };
  return (
    <div class="shell">
      <header class="side">
        <button type="button" class="button skip" onClick={() => main.current?.focus()}>
          {t('skip')}
        </button>
        <div class="brand">
          <Logo />
          <b>ohmcp</b>
          <span class="muted">{status?.version}</span>
        </div>
        <Navigation page={page} counts={{ approvals: decisions, servers: failed }} />
        <p class={`pulse ${connection.value}`}>{status && t('uptime', duration(status.uptimeMs))}</p>
        <Settings>
          <button type="button" class="button quiet" title={t('signOut')} aria-label={t('signOut')} onClick={signOut}>
            <Icon name="sign-out" />
          </button>
        </Settings>
      </header>
      <main ref={main} tabIndex={-1}>
        <h1>{t(page)}</h1>
        <p class="muted lead">{t(`${page}.about`)}</p>
        {connection.value === 'unreachable' && <Notice>{t('unreachable')}</Notice>}
        {status?.configError && <Notice>{`${t('configError')} ${status.configError}`}</Notice>}
        <Contained key={page}>{views[page]}</Contained>
      </main>
    </div>
  );
}

function Navigation({ page, counts }: { page: Page; counts: Partial<Record<Page, number>> }): VNode {
  return (
    <nav aria-label={t('pages')}>
      {PAGES.map((name) => (
        <a key={name} href={linkTo(name)} aria-current={name === page ? 'page' : undefined}>
          <Icon name={name} />
          <span>{t(name)}</span>
          {counts[name] ? <span class={`count ${name === 'servers' ? 'bad' : 'accent'}`}>{counts[name]}</span> : null}
        </a>
      ))}
    </nav>
  );
}

export function Settings({ children }: { children?: ComponentChildren }): VNode {
  const language = preferences.language.value === 'en' ? 'zh-CN' : 'en';
  const theme = preferences.theme.value === 'dark' ? 'light' : 'dark';
  return (
    <div class="settings">
      <button type="button" class="button quiet" lang={language} onClick={() => prefer('language', language)}>
        <Icon name="language" />
        {t('otherLanguage')}
      </button>
      <button
        type="button"
        class="button quiet"
        title={t(theme)}
        aria-label={t(theme)}
        onClick={() => prefer('theme', theme)}
      >
        <Icon name={theme} />
      </button>
      {children}
    </div>
  );
}

/** A page that cannot show something leaves the others usable. */
function Contained({ children }: { children: VNode }): VNode {
  const [error] = useErrorBoundary();
  return error ? <Notice>{String(error)}</Notice> : children;
}
