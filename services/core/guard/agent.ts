import type { LRUCache } from 'lru-cache';
import { uriTable } from '../catalogue/uris.ts';
import { LIMITS } from '../limits.ts';
import type { Session } from '../session/session.ts';
import type { AgentSettings, RateLimit } from '../settings.ts';
import { Bucket } from './bucket.ts';
import type { Policy } from './policy.ts';

/** Who an app is, as the operating system vouched. */
export interface AppIdentity {
  readonly bundle: string;
  readonly userId: number;
  readonly appIndex: number;
}

/** Requests of any kind that an agent may make beyond twice its rate limit before it is slowed down. */
const FLOOD_PER_MINUTE = 600;
const FLOOD_BURST = 200;

/** One identity. Everything that the broker holds for a caller is charged to it. */
export class Agent {
  /** Unique, also among the users and instances of one app. */
  readonly key: string;
  /** The callers with whom it shares a `scope: "shared"` server: those of the same device user. */
  readonly realm: string;
  readonly sessions = new Set<Session>();
  isRevoked = false;
  inFlight = 0;
  maxInFlight = 0;
  rateLimit: RateLimit | undefined = undefined;
  calls: Bucket | undefined = undefined;
  flood: Bucket | undefined = undefined;
  private linked: LRUCache<string, string> | undefined = undefined;

  constructor(
    public name: string,
    public policy: Policy,
    readonly app?: AppIdentity,
  ) {
    this.key = app ? appKey(app) : `agent ${name}`;
    this.realm = `shared ${app?.userId ?? ''}`;
    this.limit(policy.settings.rateLimit, policy.settings.maxInFlight);
  }

  get settings(): AgentSettings {
    return this.policy.settings;
  }

  get isOwner(): boolean {
    return this.policy.role === 'owner';
  }

  /** The server behind each unlisted URI that a result has shown it. */
  get links(): LRUCache<string, string> {
    this.linked ??= uriTable(LIMITS.linkedResourcesPerAgent);
    return this.linked;
  }

  /** Limits set while running stay until those of the grant change. */
  regrant(name: string, policy: Policy): void {
    const limitsOf = ({ rateLimit, maxInFlight }: AgentSettings): string => JSON.stringify([rateLimit, maxInFlight]);
    if (limitsOf(policy.settings) !== limitsOf(this.settings)) {
      this.limit(policy.settings.rateLimit, policy.settings.maxInFlight);
    }
    this.name = name;
    this.policy = policy;
  }

  limit(rateLimit: RateLimit | undefined, maxInFlight: number | undefined): void {
    const burst = rateLimit ? burstOf(rateLimit) : 0;
    this.rateLimit = rateLimit;
    this.calls = rateLimit && new Bucket(rateLimit.perMinute, burst);
    this.flood = rateLimit && new Bucket(2 * rateLimit.perMinute + FLOOD_PER_MINUTE, 2 * burst + FLOOD_BURST);
    this.maxInFlight = maxInFlight ?? (this.policy.role === 'agent' ? LIMITS.callsInFlight : LIMITS.ownerCallsInFlight);
  }
}

export function burstOf({ perMinute, burst }: RateLimit): number {
  return burst ?? Math.max(1, perMinute);
}

export function appKey({ bundle, userId, appIndex }: AppIdentity): string {
  return `app ${userId} ${appIndex} ${bundle}`;
}
