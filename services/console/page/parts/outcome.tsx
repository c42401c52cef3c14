import type { VNode } from 'preact';
import type { Outcome } from '../../../core/pipeline/audit.ts';
import { t } from '../words.ts';
import { Badge, type Tone } from './basics.tsx';

const TONES: Record<Outcome, Tone> = {
  ok: 'good',
  'input-required': 'accent',
  cancelled: 'plain',
  failed: 'bad',
  error: 'bad',
  unavailable: 'bad',
  'outcome-unknown': 'bad',
  unknown: 'warn',
  invalid: 'warn',
  denied: 'warn',
  limited: 'warn',
  unapproved: 'warn',
};

export function OutcomeBadge({ outcome }: { outcome: Outcome }): VNode {
  return <Badge tone={TONES[outcome]}>{t(outcome)}</Badge>;
}
