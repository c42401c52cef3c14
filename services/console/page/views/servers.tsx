import type { VNode } from 'preact';
import type { ServerState, ServerStatus } from '../../../core/admin/servers.ts';
import { count } from '../format.ts';
import { useAction } from '../parts/action.ts';
import { Badge, Disclosure, Icon, NoServers, Notice, Pending, type Tone } from '../parts/basics.tsx';
import { Code } from '../parts/code.tsx';
import { linkTo } from '../route.ts';
import { t } from '../words.ts';

const TONES: Record<ServerState, Tone> = {
  running: 'good',
  starting: 'accent',
  idle: 'plain',
  disabled: 'plain',
  failed: 'bad',
};

export function Servers({ servers }: { servers: ServerStatus[] | undefined }): VNode {
  if (!servers) return <Pending />;
  if (servers.length === 0) return <NoServers />;
  return (
    <div class="card flush divided">
      {servers.map((server) => (
        <Server key={server.name} {...server} />
      ))}
    </div>
  );
}

function Server({
  name,
  state,
  enabled,
  scope,
  revision,
  tools,
  instances,
  cause,
  retryInMs,
  stderr,
  withheld,
}: ServerStatus): VNode {
  const { isBusy, error, sends } = useAction();
  const pause = retryInMs ? `\n${t('breakerOpen')}` : '';
  return (
    <section class="item" aria-label={name} aria-busy={isBusy}>
      <div class="row">
        <div class="grow">
          <div class="row">
            <h2 class={enabled ? 'name' : 'name muted'}>{name}</h2>
            <Badge tone={TONES[state]}>{t(state)}</Badge>
          </div>
          <p class="facts">
            {tools > 0 && <a href={linkTo('tools', { search: name })}>{t('toolCount', count(tools))}</a>}
            {instances > 0 && <span>{t('instanceCount', instances)}</span>}
            <span>{t(`scope.${scope}`)}</span>
            {revision && <span class="wide">MCP {revision}</span>}
          </p>
        </div>
        {enabled && (
          <button
            type="button"
            class="button quiet"
            aria-label={t('restart')}
            onClick={sends('ohmcp/servers.restart', { name })}
          >
            <Icon name="restart" />
            <span class="wide">{t('restart')}</span>
          </button>
        )}
        <button
          type="button"
          class="switch"
          role="switch"
          aria-checked={enabled}
          aria-label={name}
          onClick={sends('ohmcp/servers.set', { name, enabled: !enabled })}
        />
      </div>
      {cause ? <Notice>{`${name}: ${cause}${pause}`}</Notice> : error && <Notice>{error}</Notice>}
      {withheld.length > 0 && <Notice tone="warn">{[t('withheld'), ...withheld].join('\n')}</Notice>}
      {stderr.length > 0 && (
        <Disclosure title={t('stderr')} open={state === 'failed'}>
          <Code value={stderr.join('\n')} />
        </Disclosure>
      )}
    </section>
  );
}
