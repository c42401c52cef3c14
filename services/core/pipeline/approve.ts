import type { Approvals } from '../guard/approvals.ts';
import type { Stage } from './call.ts';

/** Holds a call until a person has approved it. A completion runs nothing, and is asked for at every keystroke. */
export function approve(approvals: Approvals): Stage {
  return (next) => (call) =>
    call.grant.needsApproval && call.method !== 'completion/complete' ? approvals.guard(call, next) : next(call);
}
