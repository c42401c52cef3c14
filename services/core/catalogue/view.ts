import { toolForLegacy } from '../bridge/schemas.ts';
import type { Caller } from '../caller.ts';
import type { Grant, Policy } from '../guard/policy.ts';
import { Json, withMeta } from '../protocol/json.ts';
import { MODERN, metaOf } from '../protocol/revisions.ts';
import { type Kind, LISTS, type ToolDefinition } from '../protocol/types.ts';
import type { Server } from '../providers/server.ts';
import type { Discovery } from '../settings.ts';
import { getOrCreate, isObject } from '../support/collections.ts';
import type { Catalogue } from './catalogue.ts';
import type { Entry } from './entry.ts';
import { qualify } from './uris.ts';

/** A tool that the broker answers itself. What it does on other tools goes through the pipeline as its caller. */
export interface GatewayTool {
  readonly definition: ToolDefinition;
  isOffered(view: View): boolean;
  /** The arguments have passed the definition's schema. */
  run(args: Json, caller: Caller): Json | Promise<Json>;
}

/**
 * A catalogue as one policy lets it be seen. Listing and calling both go through `Policy.grant`, so they agree.
 * It never changes, and all callers with the same grant share it: whatever is derived from it can be kept.
 */
export class View {
  readonly servers: readonly Server[];
  readonly gatewayTools: readonly GatewayTool[];
  private readonly grants = new Map<Entry, Grant | null>();
  private readonly derived = new Map<unknown, unknown>();

  constructor(
    readonly catalogue: Catalogue,
    readonly policy: Policy,
    readonly discovery: Discovery,
    gatewayTools: readonly GatewayTool[],
  ) {
    this.servers = catalogue.servers.filter((server) => policy.reaches(server, catalogue.servers));
    this.gatewayTools = gatewayTools.filter((tool) => tool.isOffered(this));
  }

  /** Undefined alike for what is hidden and what does not exist. */
  resolve(kind: Kind, name: string): Grant | undefined {
    const entry = this.catalogue.find(kind, name);
    if (!entry) return undefined;
    let grant = this.grants.get(entry);
    if (grant === undefined) {
      grant = this.policy.grant(entry) ?? null;
      this.grants.set(entry, grant);
    }
    return grant ?? undefined;
  }

  visible(kind: Kind): readonly Entry[] {
    return this.derive(kind, () =>
      this.catalogue.entries[kind].filter((entry) => !entry.traits.held && this.policy.grant(entry)),
    );
  }

  /** The result of a list request. In search mode the only tools listed are the gateway's own. */
  list(kind: Kind, revision: string): Json {
    const modern = revision === MODERN;
    return this.derive(`${kind} ${modern}`, () => {
      if (kind !== 'tools') return Json.object({ [kind]: Json.array(this.visible(kind).map((e) => this.listed(e))) });
      const own = this.gatewayTools.map(({ definition }) => Json.of(definition) as Json);
      const shadowed = new Set(own.map((tool) => tool.value.name));
      const entries = this.discovery === 'search' ? [] : this.visible(kind).filter(({ alias }) => !shadowed.has(alias));
      const tools = [...entries.map((entry) => this.listed(entry)), ...own];
      return Json.object({ tools: Json.array(modern ? tools : tools.map(toolForLegacy)) });
    });
  }

  /** The entry's definition under the name that clients know. */
  listed({ kind, name, alias, definition, server }: Entry): Json {
    let listed = alias === name ? definition : definition.with({ [LISTS[kind].key]: alias });
    if (kind !== 'tools') return listed;
    // Clients insist on the type, which some servers leave out of a schema with no properties.
    const schema = listed.value.inputSchema as { type?: string };
    if (!schema.type) listed = listed.with({ inputSchema: listed.get('inputSchema')?.with({ type: 'object' }) });
    const ui = metaOf(listed)?.ui;
    const page = isObject(ui) && typeof ui.resourceUri === 'string' ? ui.resourceUri : undefined;
    if (page === undefined || (this.catalogue.locate(page)?.server ?? server) === server) return listed;
    return withMeta(listed, { ui: { ...(ui as object), resourceUri: qualify(page, server.name) } });
  }

  /** Builds something from this view once. */
  derive<T>(key: unknown, build: () => T): T {
    return getOrCreate(this.derived, key, build) as T;
  }
}
