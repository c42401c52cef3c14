/** What the broker is told. The host reads and checks the file; docs/configuration.md explains each field. */

export type Scope = 'agent' | 'shared' | 'session';
export type Discovery = 'full' | 'search';
export type InputCapability = 'sampling' | 'elicitation' | 'roots';

export interface ToolSettings {
  disabled?: boolean;
  readOnly?: boolean;
  idempotent?: boolean;
  cacheTtlMs?: number;
}

/** The part of a server's entry that can change without restarting it. */
export interface ServerSettings {
  prefix?: string;
  disabled?: boolean;
  timeoutMs?: number;
  startTimeoutMs?: number;
  idleMs?: number;
  pinTools?: boolean;
  includeTools?: string[];
  disabledTools?: string[];
  tools?: Record<string, ToolSettings>;
}

export interface RateLimit {
  perMinute: number;
  burst?: number;
}

export interface ArgumentRule {
  tool: string;
  arguments: Record<string, unknown>;
}

export interface AgentSettings {
  token?: string;
  tokenHash?: string;
  signingKey?: string;
  bundle?: string;
  userId?: number;
  appIndex?: number;
  allow?: string[];
  deny?: string[];
  ask?: string[];
  rules?: ArgumentRule[];
  permissions?: string[];
  provide?: boolean;
  approve?: boolean;
  workflows?: boolean;
  rateLimit?: RateLimit;
  maxInFlight?: number;
  discovery?: Discovery;
  compact?: boolean;
  maxResultChars?: number;
}

export interface CacheSettings {
  maxEntries?: number;
  maxBytes?: number;
}
