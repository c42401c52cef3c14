/** The configuration once it has been read and checked. schema.ts describes each field. */
import type { AgentSettings, CacheSettings, InputCapability, Scope, ServerSettings } from '../../core/settings.ts';

export interface OAuthSettings {
  clientId?: string;
  clientSecret?: string;
  clientMetadataUrl?: string;
  scopes?: string[];
  callbackPort?: number;
}

/** How a server is reached. Its strings may still hold variables. */
export interface Launch {
  type?: string;
  command?: string;
  args?: string[];
  env?: Record<string, string>;
  envFile?: string;
  cwd?: string;
  url?: string;
  headers?: Record<string, string>;
  oauth?: OAuthSettings;
  directory?: string;
  handlers?: string;
  scope?: Scope;
  capabilities?: InputCapability[];
}

export type ServerEntry = Launch & ServerSettings;

export interface Listen {
  host?: string;
  port?: number;
  allowedHosts?: string[];
  allowedOrigins?: string[];
  tls?: { cert: string; key: string };
  behindTlsProxy?: boolean;
  publicUrl?: string;
  peerUrl?: string;
}

export interface JwtSettings {
  issuer: string;
  audience: string;
  jwksUrl?: string;
  agentClaim?: string;
  agents?: Record<string, string>;
}

export interface Security {
  require_signature?: boolean;
  maxRequestBytes?: number;
  approvalTimeoutMs?: number;
  auditArguments?: boolean;
  jwt?: JwtSettings;
}

export interface Builtins {
  filesystem?: { roots: string[]; write?: boolean };
  terminal?: { allow: string[]; cwd?: string; env?: Record<string, string> };
  database?: { path: string; write?: boolean; maxRows?: number; timeoutMs?: number };
  knowledge?: { roots: string[] };
}

export interface ModelEntry {
  preset?: 'deepseek' | 'openai' | 'ollama' | 'vllm';
  baseUrl?: string;
  model?: string;
  apiKey?: string;
  fallback?: string;
  timeoutMs?: number;
  command?: string;
  args?: string[];
  env?: Record<string, string>;
  idleMs?: number;
  startTimeoutMs?: number;
}

export interface Telemetry {
  traces?: { endpoint: string; headers?: Record<string, string>; sampleRatio?: number };
}

export interface Config {
  /** Where relative paths start. */
  folder: string;
  /** Absent if there is no file. */
  file?: string;
  listen?: Listen | false;
  mcpServers: Record<string, ServerEntry>;
  agents?: Record<string, AgentSettings>;
  security?: Security;
  cache?: CacheSettings;
  store?: string;
  /** The variables of these three are expanded by whoever uses them, so that an unset one stops nothing else. */
  builtins?: Builtins;
  models?: Record<string, ModelEntry>;
  telemetry?: Telemetry;
}

/** The user's mistake, not ours: the command line exits with status 2. */
export class UsageError extends Error {}
