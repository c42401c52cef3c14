import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { RecentCall } from '../../../core/telemetry/recent.ts';
import { duration, reveal, time } from '../format.ts';
import { type Live, useLive } from '../live.ts';
import { Badge, Empty, Icon, Pending } from '../parts/basics.tsx';
import { OutcomeBadge } from '../parts/outcome.tsx';
import { linkTo } from '../route.ts';
import { t } from '../words.ts';

/** A busy daemon replaces every row each second, and the browser may be sharing its cores. */
const ROWS = 40;

export function useCalls(
  params: { troubled: boolean; limit?: number },
  isPaused = false,
): Live<{ calls: RecentCall[] }> {
  return useLive(isPaused ? undefined : 'ohmcp/calls.list', params, 1000);
}

export function Calls({ troubled }: { troubled: boolean }): VNode {
  const [isPaused, setPaused] = useState(false);
  const { data, error } = useCalls({ troubled }, isPaused);
  const [rows, setRows] = useState(ROWS);
  const toggle = isPaused ? 'resume' : 'pause';
  return (
    <>
      <div class="row">
        <div class="tabs">
          {[false, true].map((only) => (
            <a
              key={only}
              href={linkTo('calls', only ? { troubled: '' } : undefined)}
              aria-current={only === troubled}
              onClick={() => setPaused(false)}
            >
              {t(only ? 'troubled' : 'all')}
            </a>
          ))}
        </div>
        <button type="button" class="button end" onClick={() => setPaused(!isPaused)}>
          <Icon name={toggle} />
          {t(toggle)}
        </button>
      </div>
      <div class="card flush">
        {!data && <Pending error={error} />}
        {data?.calls.length === 0 && <Empty icon="calls">{t(troubled ? 'noTroubles' : 'noCalls')}</Empty>}
        {data && data.calls.length > 0 && <CallTable calls={data.calls.slice(0, rows)} />}
      </div>
      {data && data.calls.length > rows && (
        <button type="button" class="button quiet" onClick={() => setRows(Infinity)}>
          {t('showMore')}
        </button>
      )}
    </>
  );
}

function CallTable({ calls }: { calls: RecentCall[] }): VNode {
  return (
    <table class="calls">
      <thead>
        <tr>
          <th class="when">{t('time')}</th>
          <th class="who">{t('agent')}</th>
          <th>{t('tool')}</th>
          <th class="how">{t('outcome')}</th>
          <th class="number">{t('took')}</th>
        </tr>
      </thead>
      <tbody>
        {calls.map(({ serial, at, agent, target, outcome, durationMs, cache, cause }) => (
          // A call keeps its row, and the row of one that has left is used again.
          <tr key={serial % calls.length}>
            <td class="when muted">{time(at)}</td>
            <td class="who clip">{agent}</td>
            <td class="what">
              <span class="name">{reveal(target)}</span>
              {cause && <p class="cause">{reveal(cause)}</p>}
            </td>
            <td class="how">
              {cache === 'hit' && outcome === 'ok' ? (
                <Badge tone="accent">{t('cached')}</Badge>
              ) : (
                <OutcomeBadge outcome={outcome} />
              )}
            </td>
            <td class="number">{duration(durationMs)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
