/** A client's own `{"mcpServers": …}` file is a valid configuration. This puts its keys in ohmcp's words. */
import type { JsonObject } from '../../core/protocol/json.ts';
import { isObject } from '../../core/support/collections.ts';

const words = (text: string): Set<string> => new Set(text.trim().split(/\s+/));

/** Keys that mean something only to the client. None of them switches anything off. */
const TOP_LEVEL_PASSED_OVER = words(`
  globalShortcut preferences isUsingBuiltInNodeForMcp isDxtAutoUpdatesEnabled scale locale inputs
  projects numStartups installMethod autoUpdates firstStartTime userID oauthAccount tipsHistory hasCompletedOnboarding
  lastOnboardingVersion lastReleaseNotesSeen enabledMcpjsonServers enableAllProjectMcpServers
  theme selectedAuthType general ui ide privacy context advanced experimental preferredEditor`);

const SERVER_PASSED_OVER = words(`
  name description icon logoUrl provider providerUrl tags id source version gallery dev registryUrl longRunning
  autoApprove alwaysAllow trust disabledAutoApproveTools watchPaths fromGalleryId timeout`);

const TRANSPORTS: Record<string, string> = {
  'streamable-http': 'http',
  streamableHttp: 'http',
  streamable_http: 'http',
};

export function withoutClientKeys(file: JsonObject): JsonObject {
  const { mcp, disabledMcpjsonServers: _, mcpServers, ...rest } = file;
  const config = omit(rest, TOP_LEVEL_PASSED_OVER);
  if (!isObject(mcpServers)) return { ...config, mcpServers: mcpServers ?? {}, ...(mcp ? { mcp } : {}) };

  const servers = Object.entries(mcpServers)
    .filter(([name, entry]) => !isOhmcp(name, entry))
    .map(([name, entry]) => [name, isObject(entry) ? serverOf(entry, isListedOff(file, name)) : entry]);
  return { ...config, mcpServers: Object.fromEntries(servers) };
}

/** Whether a server is switched off by a list beside the entries. */
export function isListedOff({ mcp, disabledMcpjsonServers }: JsonObject, name: string): boolean {
  const { excluded, allowed } = isObject(mcp) ? mcp : ({} as JsonObject);
  return (
    [excluded, disabledMcpjsonServers].flat().includes(name) || (Array.isArray(allowed) && !allowed.includes(name))
  );
}

/** One entry in ohmcp's words. A key that no client is known to have is kept. */
export function serverOf(entry: JsonObject, isOff: boolean): JsonObject {
  const { serverUrl, httpUrl, baseUrl, transportType, transport, enabled, isActive, excludeTools, ...rest } = entry;
  const server = omit(rest, SERVER_PASSED_OVER);
  const type = server.type ?? transportType ?? transport ?? (httpUrl ? 'http' : undefined);
  const url = server.url ?? serverUrl ?? httpUrl ?? baseUrl;
  if (type !== undefined) server.type = TRANSPORTS[String(type)] ?? type;
  if (url !== undefined) server.url = url;
  if (excludeTools !== undefined) server.disabledTools = [server.disabledTools ?? [], excludeTools].flat();
  for (const on of [enabled, isActive]) {
    // Anything but a boolean is kept, so that the check refuses it rather than guess.
    if (on !== undefined && on !== true) server.disabled = on === false ? true : on;
  }
  if (isOff) server.disabled = true;
  return server;
}

/** Whether an entry points back at ohmcp, as it does in the file of a client that has been connected. */
export function isOhmcp(name: string, entry: unknown): boolean {
  if (!isObject(entry)) return false;
  const line = [entry.command, entry.args].flat().filter((word) => typeof word === 'string');
  const program = line.findIndex((word) => /(?:^|[\\/])ohmcp(?:@[^\\/]*|\.(?:js|cmd|exe))?$/.test(word));
  if (program >= 0) return line[program + 1] === 'stdio';
  const url = String(entry.url ?? entry.serverUrl ?? entry.httpUrl ?? entry.baseUrl);
  const port = /^https?:\/\/(?:localhost|127\.0\.0\.1|\[::1\]):(\d+)\/(?:mcp|sse)\b/.exec(url)?.[1];
  return port !== undefined && (name === 'ohmcp' || port === '18080');
}

function omit(object: JsonObject, keys: Set<string>): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.has(key)));
}
