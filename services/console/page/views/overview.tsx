import type { VNode } from 'preact';
import type { Second } from '../../../core/telemetry/history.ts';
import type { Stats } from '../../../core/telemetry/stats.ts';
import { count, duration, percent, reveal, time } from '../format.ts';
import { useLive } from '../live.ts';
import { Empty, NoServers, Pending } from '../parts/basics.tsx';
import { Chart, type Line } from '../parts/chart.tsx';
import { OutcomeBadge } from '../parts/outcome.tsx';
import { linkTo } from '../route.ts';
import { t } from '../words.ts';
import { useCalls } from './calls.tsx';

const BUSIEST = 6;
const TROUBLES = 4;

export function Overview({ hasServers }: { hasServers: boolean }): VNode {
  const { data: stats, error } = useLive<Stats>('ohmcp/stats.get', { limit: BUSIEST }, 1000);
  const { data: history } = useLive<{ seconds: Second[] }>('ohmcp/stats.history', {}, 1000);
  if (!stats || !history) return <Pending error={error} />;
  return (
    <>
      {!hasServers && <NoServers />}
      <div class="grid">
        <Charts stats={stats} seconds={history.seconds} />
        <BusiestTools tools={stats.tools} />
        <Troubles />
      </div>
    </>
  );
}

function Charts({ stats, seconds }: { stats: Stats; seconds: Second[] }): VNode {
  const { requests, failures, refusals, latencyMs, cache, tokensSaved } = stats;
  const line = (label: string, colour: string, key: keyof Second): Line => ({ label, colour, key });
  return (
    <>
      <Chart
        title={t('calls')}
        figure={count(requests)}
        note={t('troubleTotals', count(failures), count(refusals))}
        seconds={seconds}
        lines={[
          line(t('calls'), 'accent', 'count'),
          line(t('refusals'), 'amber', 'refusals'),
          line(t('failures'), 'bad', 'failures'),
        ]}
      />
      <Chart
        title={t('latency')}
        figure={latencyMs.p50 ? duration(latencyMs.p50) : '–'}
        note={latencyMs.p50 ? `${t('median')} · p99 ${duration(latencyMs.p99)}` : ''}
        seconds={seconds}
        isDuration
        lines={[line('p50', 'blue', 'p50'), line('p99', 'accent', 'p99')]}
      />
      <Chart
        title={t('cacheHits')}
        figure={count(cache.hits)}
        note={cache.misses ? t('ofCacheable', percent(cache.hits, cache.hits + cache.misses)) : ''}
        seconds={seconds}
        lines={[line(t('hits'), 'teal', 'cacheHits')]}
      />
      <Chart
        title={t('tokensSaved')}
        figure={count(tokensSaved)}
        note={t('estimated')}
        seconds={seconds}
        lines={[line(t('tokens'), 'pink', 'tokensSaved')]}
      />
    </>
  );
}

function BusiestTools({ tools }: Pick<Stats, 'tools'>): VNode {
  const rows = Object.entries(tools);
  const most = rows[0]?.[1].count ?? 1;
  return (
    <section class="card">
      <h2>{t('busiestTools')}</h2>
      {rows.length === 0 ? (
        <Empty icon="calls">{t('noCalls')}</Empty>
      ) : (
        <table class="ranking">
          <thead>
            <tr>
              <th>{t('tool')}</th>
              <th class="number">{t('calls')}</th>
              <th class="number">{t('failures')}</th>
              <th class="number">p95</th>
            </tr>
          </thead>
          <tbody>
            {rows.map(([name, summary]) => (
              <tr key={name}>
                <td class="name">
                  <span class="share" style={{ '--share': `${(100 * summary.count) / most}%` }}>
                    {name}
                  </span>
                </td>
                <td class="number">{count(summary.count)}</td>
                <td class={`number ${summary.failures ? 'bad' : 'muted'}`}>{count(summary.failures)}</td>
                <td class="number">{summary.p95 ? duration(summary.p95) : '–'}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </section>
  );
}

function Troubles(): VNode {
  const calls = useCalls({ troubled: true, limit: TROUBLES }).data?.calls;
  return (
    <section class="card">
      <div class="row">
        <h2>{t('lastTroubles')}</h2>
        <a class="end" href={linkTo('calls', { troubled: '' })}>
          {t('viewAll')}
        </a>
      </div>
      {calls?.length === 0 && <Empty icon="approve">{t('noTroubles')}</Empty>}
      <ul class="troubles">
        {calls?.map(({ serial, at, agent, target, outcome, cause = '' }) => (
          <li key={serial}>
            <div class="row">
              <span class="name clip">{reveal(target)}</span>
              <OutcomeBadge outcome={outcome} />
              <span class="muted end">{time(at)}</span>
            </div>
            <p class="muted clip">{`${agent} · ${reveal(cause)}`}</p>
          </li>
        ))}
      </ul>
    </section>
  );
}
