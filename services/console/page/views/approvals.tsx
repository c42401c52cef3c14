import type { VNode } from 'preact';
import { reveal, time } from '../format.ts';
import { useLive } from '../live.ts';
import { useAction } from '../parts/action.ts';
import { Badge, Empty, Icon, Notice, Pending } from '../parts/basics.tsx';
import { Code } from '../parts/code.tsx';
import { Difference } from '../parts/difference.tsx';
import { t } from '../words.ts';

interface Approval {
  id: string;
  agent: string;
  tool: string;
  arguments: object;
  expiresAt: string;
}

/** `before` and `after` hold the fields that differ. */
interface Change {
  server: string;
  tool: string;
  before?: Record<string, unknown>;
  after: Record<string, unknown>;
}

interface Waiting {
  approvals?: Approval[];
  changes?: Change[];
}

export function useWaiting(): Waiting {
  return {
    ...useLive<Waiting>('ohmcp/approvals.list', {}, 1000).data,
    ...useLive<Waiting>('ohmcp/changes.list', {}, 5000).data,
  };
}

export function Approvals({ approvals, changes }: Waiting): VNode {
  if (!approvals || !changes) return <Pending />;
  const none = (text: string): VNode => (
    <div class="card">
      <Empty icon="approvals">{text}</Empty>
    </div>
  );
  return (
    <>
      <h2 class="heading">{t('waitingCalls')}</h2>
      {approvals.length === 0 && none(t('noWaitingCalls'))}
      {approvals.map((approval) => (
        <WaitingCall key={approval.id} {...approval} />
      ))}
      <h2 class="heading">{t('changedTools')}</h2>
      {changes.length === 0 && none(t('noChanges'))}
      {changes.map((change) => (
        <ChangedTool key={JSON.stringify(change)} {...change} />
      ))}
    </>
  );
}

function WaitingCall({ id, agent, tool, arguments: args, expiresAt }: Approval): VNode {
  const { isBusy, error, sends } = useAction();
  return (
    <section class="card stack" aria-label={tool} aria-busy={isBusy}>
      <div>
        <h3 class="name">{reveal(tool)}</h3>
        <p class="facts">
          <span>{t('askedBy', agent)}</span>
          <span>{t('expiresAt', time(expiresAt))}</span>
        </p>
      </div>
      <Code value={args} />
      {error && <Notice>{error}</Notice>}
      <div class="row">
        <button type="button" class="button primary" onClick={sends('ohmcp/approvals.decide', { id, approve: true })}>
          <Icon name="approve" />
          {t('approve')}
        </button>
        <button type="button" class="button" onClick={sends('ohmcp/approvals.decide', { id, approve: false })}>
          <Icon name="refuse" />
          {t('refuse')}
        </button>
      </div>
    </section>
  );
}

function ChangedTool({ server, tool, before, after }: Change): VNode {
  const { isBusy, error, sends } = useAction();
  const name = reveal(`${server}.${tool}`);
  return (
    <section class="card stack" aria-label={name} aria-busy={isBusy}>
      <div>
        <div class="row">
          <h3 class="name">{name}</h3>
          <Badge tone="warn">{t(before ? 'changedTool' : 'newTool')}</Badge>
        </div>
        <p class="facts">{t('heldUntil')}</p>
      </div>
      {Object.keys({ ...before, ...after }).map((field) => (
        <div key={field}>
          <p class="label name">{reveal(field)}</p>
          <Difference before={before?.[field]} after={after[field]} />
        </div>
      ))}
      {error && <Notice>{error}</Notice>}
      <div class="row">
        <button type="button" class="button primary" onClick={sends('ohmcp/changes.accept', { server, tool, after })}>
          <Icon name="approve" />
          {t('accept')}
        </button>
      </div>
    </section>
  );
}
