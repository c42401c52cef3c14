/** The few shapes of MCP that the broker reads. It forwards all others without knowing them. */
import type { JsonObject } from './json.ts';

export interface Implementation {
  name: string;
  title?: string;
  version: string;
}

export interface ClientCapabilities {
  sampling?: { tools?: object; context?: object };
  elicitation?: { form?: object; url?: object };
  roots?: { listChanged?: boolean };
}

export interface ServerCapabilities {
  tools?: { listChanged?: boolean };
  prompts?: { listChanged?: boolean };
  resources?: { listChanged?: boolean; subscribe?: boolean };
  logging?: object;
  completions?: object;
}

export type ToolDefinition = {
  name: string;
  title?: string;
  description?: string;
  inputSchema: JsonObject;
  outputSchema?: JsonObject;
  annotations?: { readOnlyHint?: boolean; idempotentHint?: boolean; [hint: string]: unknown };
  'x-ohmcp'?: { cacheable?: boolean; cacheTtlMs?: number; requiredPermission?: string; securityLevel?: string };
  [field: string]: unknown;
};

/** The four lists, each under the name that it has in its result. */
export const LISTS = {
  tools: { method: 'tools/list', capability: 'tools', key: 'name' },
  prompts: { method: 'prompts/list', capability: 'prompts', key: 'name' },
  resources: { method: 'resources/list', capability: 'resources', key: 'uri' },
  resourceTemplates: { method: 'resources/templates/list', capability: 'resources', key: 'uriTemplate' },
} as const;

export type Kind = keyof typeof LISTS;
export const KINDS = Object.keys(LISTS) as Kind[];

/** What a list change is announced for. Templates are announced with resources. */
export type Topic = (typeof LISTS)[Kind]['capability'];
export const TOPICS: readonly Topic[] = ['tools', 'prompts', 'resources'];

export function kindsOf(topic: Topic): Kind[] {
  return KINDS.filter((kind) => LISTS[kind].capability === topic);
}

export function listChanged(topic: Topic): string {
  return `notifications/${topic}/list_changed`;
}

export const LOG_LEVELS = ['debug', 'info', 'notice', 'warning', 'error', 'critical', 'alert', 'emergency'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

/** Higher is more severe; -1 is no level at all. */
export function severity(level: unknown): number {
  return LOG_LEVELS.indexOf(level as LogLevel);
}
