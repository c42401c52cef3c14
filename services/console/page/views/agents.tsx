import type { ComponentChildren, VNode } from 'preact';
import type { AgentStatus } from '../../../core/admin/agents.ts';
import type { Summary } from '../../../core/telemetry/series.ts';
import type { Stats } from '../../../core/telemetry/stats.ts';
import { count } from '../format.ts';
import { useLive } from '../live.ts';
import { Badge, Disclosure, Notice, Pending, type Tone } from '../parts/basics.tsx';
import { Code } from '../parts/code.tsx';
import { t, type Word } from '../words.ts';

/** Enough for every agent that the daemon counts by name. */
const COUNTED = 201;

export function Agents(): VNode {
  const { data, error } = useLive<{ agents: AgentStatus[] }>('ohmcp/agents.list', {}, 3000);
  const { data: stats } = useLive<Stats>('ohmcp/stats.get', { limit: COUNTED }, 3000);
  if (!data) return <Pending error={error} />;
  const summaries = new Map(Object.entries(stats?.agents ?? {}));
  const builtInLast = data.agents.toSorted((a, b) => Number(a.source === 'built-in') - Number(b.source === 'built-in'));
  return (
    <div class="grid">
      {builtInLast.map((agent) => (
        <Agent key={JSON.stringify([agent.name, agent.app])} agent={agent} summary={summaries.get(agent.name)} />
      ))}
    </div>
  );
}

function Agent({ agent, summary }: { agent: AgentStatus; summary: Summary | undefined }): VNode {
  const { name, source, app, grant, unmatched, sessions, inFlight } = agent;
  const figures = {
    calls: summary?.count,
    failures: summary?.failures,
    refusals: summary?.refusals,
    sessions,
    inFlight,
  };
  return (
    <section class="card agent" aria-label={name}>
      <div class="row">
        <h2 class="name">{name}</h2>
        <Badge>{t(`source.${source}`)}</Badge>
        {app && <span class="muted clip">{`${app.bundle} · ${app.userId}`}</span>}
      </div>
      <dl class="grants">
        {grant.allow?.length ? (
          <Grants label="allow" tone="good" values={grant.allow} />
        ) : (
          <Entry label="allow">{t(source === 'built-in' && !grant.allow ? 'everything' : 'nothing')}</Entry>
        )}
        <Grants label="ask" tone="warn" values={grant.ask} />
        <Grants label="deny" tone="bad" values={grant.deny} />
        <Grants label="permissions" tone="accent" values={grant.permissions} />
        {termsOf(agent).length > 0 && <Entry label="terms">{termsOf(agent).join(' · ')}</Entry>}
      </dl>
      {grant.rules && (
        <Disclosure title={t('rules')}>
          <Code value={grant.rules} />
        </Disclosure>
      )}
      {unmatched.length > 0 && <Notice tone="warn">{t('unmatched', unmatched.join(', '))}</Notice>}
      <dl class="figures">
        {Object.entries(figures).map(([label, figure = 0]) => (
          <Entry key={label} label={label as keyof typeof figures}>
            {count(figure)}
          </Entry>
        ))}
      </dl>
    </section>
  );
}

function termsOf({ grant, rateLimit, signs }: AgentStatus): string[] {
  const terms = [
    rateLimit && t('perMinute', count(rateLimit.perMinute)),
    signs && t('signs'),
    grant.provide && t('provide'),
    grant.approve && t('mayApprove'),
    grant.workflows && t('mayRunWorkflows'),
    grant.discovery === 'search' && t('searchMode'),
    grant.compact && t('compact'),
    grant.maxResultChars && t('resultChars', count(grant.maxResultChars)),
  ];
  return terms.filter((term) => typeof term === 'string');
}

function Grants({ label, tone, values }: { label: Word; tone: Tone; values: string[] | undefined }): VNode | null {
  if (!values?.length) return null;
  return (
    <Entry label={label}>
      {values.map((value) => (
        <code key={value} class={`pattern ${tone}`}>
          {value}
        </code>
      ))}
    </Entry>
  );
}

function Entry({ label, children }: { label: Word; children: ComponentChildren }): VNode {
  return (
    <div>
      <dt>{t(label)}</dt>
      <dd>{children}</dd>
    </div>
  );
}
