import type { ComponentChildren, VNode } from 'preact';
import { reveal } from '../format.ts';
import logo from '../logo.svg';
import { t } from '../words.ts';

export type Tone = 'good' | 'warn' | 'bad' | 'accent' | 'plain';

interface Parent {
  children: ComponentChildren;
}

/** style/icons.css has the names. */
export function Icon({ name }: { name: string }): VNode {
  return <span class={`icon icon-${name}`} aria-hidden="true" />;
}

export function Logo(): VNode {
  return <img class="logo" src={logo} alt="" />;
}

export function Badge({ tone = 'plain', children }: Parent & { tone?: Tone }): VNode {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function Command({ children }: Parent): VNode {
  return <code class="command">{children}</code>;
}

export function Notice({ tone = 'bad', children }: { tone?: Tone; children: string }): VNode {
  return (
    <p class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : undefined}>
      <Icon name="alert" />
      <span>{reveal(children)}</span>
    </p>
  );
}

export function Empty({ icon, children }: Parent & { icon: string }): VNode {
  return (
    <div class="empty">
      <Icon name={icon} />
      {children}
    </div>
  );
}

/** Stands in for an answer that has not come. */
export function Pending({ error }: { error?: string }): VNode {
  return error ? <Notice>{error}</Notice> : <p class="empty pending">{t('loading')}</p>;
}

export function NoServers(): VNode {
  return (
    <div class="card">
      <Empty icon="servers">
        <p>{t('noServers')}</p>
        <Command>ohmcp import</Command>
      </Empty>
    </div>
  );
}

export function Disclosure({ title, open, children }: Parent & { title: string; open?: boolean }): VNode {
  return (
    <details open={open}>
      <summary>
        <Icon name="unfold" />
        {title}
      </summary>
      {children}
    </details>
  );
}
