import type { Grant } from '../guard/policy.ts';
import type { Kind } from '../protocol/types.ts';
import type { Server } from '../providers/server.ts';
import type { Session } from '../session/session.ts';
import { freshen } from './lists.ts';

/**
 * For a name that the session's view lacks: its server may not be known yet, or may be about to announce it.
 * Rejects with the reason if the name points at a server that cannot start.
 */
export async function resolveLate(session: Session, kind: Kind, name: string): Promise<Grant | undefined> {
  const unknown = session.view.servers.filter((server) => !server.isKnown && couldOffer(server, name));
  const outcomes = await Promise.allSettled(unknown.map((server) => server.discover()));
  if (!session.view.resolve(kind, name)) await freshen(session, kind);
  const grant = session.view.resolve(kind, name);
  const failure = outcomes.find((outcome) => outcome.status === 'rejected');
  if (grant || !failure) return grant;
  session.broker.turnedAway.emit({ agent: session.agent.name, target: name, reason: 'unavailable' });
  throw failure.reason;
}

function couldOffer(server: Server, name: string): boolean {
  const stems = [server.name, server.prefix, server.prefix.replace(/\W/g, '_')];
  const isOnlyChance = server.prefix === '' && !name.includes('__');
  return isOnlyChance || stems.some((stem) => name.startsWith(`${stem}.`) || name.startsWith(`${stem}__`));
}
