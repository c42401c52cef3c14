import type { VNode } from 'preact';
import type { RunActivity } from '../../../core/workflow/activity.ts';
import { duration, reveal, time } from '../format.ts';
import { useLive } from '../live.ts';
import { Badge, Command, Empty, Icon, Pending, type Tone } from '../parts/basics.tsx';
import { linkTo } from '../route.ts';
import { t } from '../words.ts';

type Step = RunActivity['steps'][number];

const TONES: Record<Step['status'], Tone> = {
  pending: 'plain',
  running: 'accent',
  completed: 'good',
  failed: 'bad',
  skipped: 'plain',
  unknown: 'warn',
};

/** Two agents may use one id, and one may resume a run. */
const keyOf = ({ agent, id, startedAt }: RunActivity): string => `${agent} ${id} ${startedAt}`;

export function Workflows({ query }: { query: URLSearchParams }): VNode {
  const { data, error } = useLive<{ runs: RunActivity[] }>('ohmcp/workflow.activity', {}, 1000);
  if (!data) return <Pending error={error} />;
  const chosen = data.runs.find((run) => keyOf(run) === query.get('run'));
  const shown = chosen ?? data.runs[0];
  if (!shown) {
    return (
      <div class="card">
        <Empty icon="workflows">
          <p>{t('noRuns')}</p>
          <Command>ohmcp workflow run FILE</Command>
        </Empty>
      </div>
    );
  }
  return (
    <div class={chosen ? 'split narrow chosen' : 'split narrow'}>
      <div class="card flush list">
        <div class="choices">
          {data.runs.map((run) => (
            <a key={keyOf(run)} href={linkTo('workflows', { run: keyOf(run) })} aria-current={run === shown}>
              <span class="row">
                <span class="name clip grow">{reveal(run.id)}</span>
                <Badge tone={TONES[run.status]}>{t(run.status)}</Badge>
              </span>
              <span class="muted clip">{`${time(run.startedAt)} · ${run.agent} · ${duration(run.durationMs)}`}</span>
            </a>
          ))}
        </div>
      </div>
      <div class="card detail">
        <Timeline {...shown} />
      </div>
    </div>
  );
}

function Timeline({ id, agent, status, durationMs, stepCount, steps }: RunActivity): VNode {
  const share = (ms: number): string => `${(100 * ms) / (durationMs || 1)}%`;
  return (
    <div class="item">
      <a class="back" href={linkTo('workflows')}>
        <Icon name="back" />
        {t('allRuns')}
      </a>
      <div>
        <div class="row">
          <h2 class="name">{reveal(id)}</h2>
          <Badge tone={TONES[status]}>{t(status)}</Badge>
        </div>
        <p class="facts">
          <span>{t('askedBy', agent)}</span>
          <span>{t('stepCount', stepCount)}</span>
          {stepCount > steps.length && <span>{t('firstSteps', steps.length)}</span>}
        </p>
      </div>
      <ol class="timeline">
        <li class="scale muted" aria-hidden="true">
          <div class="track">
            <span>0</span>
            <span>{duration(durationMs / 2)}</span>
            <span>{duration(durationMs)}</span>
          </div>
        </li>
        {steps.map(({ id: name, tool, status: state, error, after, startMs, durationMs: tookMs, queuedMs = 0 }) => (
          <li key={name} title={after.length > 0 ? t('after', after.join(', ')) : undefined}>
            <div class="step">
              <span class="name clip">{reveal(name)}</span>
              <span class="muted clip">{reveal(tool)}</span>
            </div>
            <div class="track">
              {startMs !== undefined && (
                <>
                  <i class="queued" style={{ left: share(startMs - queuedMs), width: share(queuedMs) }} />
                  <i
                    class={`bar ${TONES[state]}`}
                    style={{ left: share(startMs), width: share(tookMs ?? durationMs - startMs) }}
                  />
                </>
              )}
            </div>
            <div class="number">
              {state === 'completed' ? (
                duration(tookMs ?? 0)
              ) : (
                <Badge tone={TONES[state]}>{t(state === 'unknown' ? 'outcome-unknown' : state)}</Badge>
              )}
            </div>
            {error && <p class="cause">{reveal(error)}</p>}
          </li>
        ))}
      </ol>
    </div>
  );
}
