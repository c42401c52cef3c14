/** Compact lists, and the schema ids by which a client fetches what they leave out. */
import type { Broker } from '../broker.ts';
import type { Entry } from '../catalogue/entry.ts';
import type { View } from '../catalogue/view.ts';
import type { Host } from '../host.ts';
import { freshen } from '../methods/lists.ts';
import { resolveLate } from '../methods/lookup.ts';
import { Refusal } from '../protocol/errors.ts';
import { Json, mapItems } from '../protocol/json.ts';
import { optional, required } from '../protocol/params.ts';
import { MODERN } from '../protocol/revisions.ts';
import type { ToolDefinition } from '../protocol/types.ts';
import type { Session } from '../session/session.ts';
import { getOrCreate } from '../support/collections.ts';
import { compactTool, schemaIdOf } from './compact.ts';
import type { Savings } from './savings.ts';

const schemaIds = new WeakMap<Json, string>();

export function schemaId({ definition }: Entry, host: Host): string {
  return getOrCreate(schemaIds, definition, () => schemaIdOf(definition, host));
}

/** Undefined alike for a tool that is hidden, held or absent. */
export async function findTool(session: Session, name: string): Promise<Entry | undefined> {
  const grant = session.view.resolve('tools', name) ?? (await resolveLate(session, 'tools', name));
  return grant && !grant.entry.traits.held ? grant.entry : undefined;
}

export function addCompactLists({ methods, host }: Broker, savings: Savings): void {
  const bytesOfAll = (view: View): number =>
    view.derive('bytes of all tools', () =>
      savings.bytesOf(
        view
          .visible('tools')
          .map((entry) => view.listed(entry).text)
          .join(),
      ),
    );

  /** The gateway's own tools are short already. */
  function compact(tool: Json, view: View): Json {
    const name = String(tool.value.name);
    const entry = view.gatewayTools.some(({ definition }) => definition.name === name)
      ? undefined
      : view.catalogue.find('tools', name);
    if (!entry) return tool;
    return Json.of(
      compactTool(name, entry.definition.value as ToolDefinition, schemaId(entry, host), entry.traits.readOnly),
    );
  }

  methods.wrap('tools/list', (next) => async (params, exchange) => {
    const { settings } = exchange.agent;
    const isCompact = optional(params, 'compact', 'boolean') ?? settings.compact;
    const full = await next(params, exchange);
    const { view } = exchange.session;
    if (view.discovery === 'search') savings.record('search', bytesOfAll(view), full.text);
    if (view.discovery === 'search' || (!isCompact && settings.maxResultChars === undefined)) return full;

    // A client refuses a result that does not fit the listed output schema, as no preview could.
    const change = (tool: Json): Json => (isCompact ? compact(tool, view) : tool.with({ outputSchema: undefined }));
    const key = `changed tools ${isCompact === true} ${exchange.revision === MODERN}`;
    const list = view.derive(key, () => mapItems(view.list('tools', exchange.revision), 'tools', change));
    if (isCompact) savings.record('compact', bytesOfAll(view), list.text);
    return full.value.ttlMs === undefined ? list : list.with({ ttlMs: full.value.ttlMs });
  });

  async function findBySchemaId(session: Session, id: string): Promise<Entry | undefined> {
    await freshen(session, 'tools');
    const { view } = session;
    const byId = (): Map<string, Entry> =>
      new Map(view.visible('tools').map((entry) => [schemaId(entry, host), entry]));
    return view.derive('tools by schema id', byId).get(id);
  }

  methods.add('ohmcp/tools.get_schema', async (params, { session }) => {
    const id = params.value.name == null ? optional(params, 'schema_id', 'string') : undefined;
    const wanted = id ?? required(params, 'name', 'string');
    const entry = await (id === undefined ? findTool : findBySchemaId)(session, wanted);
    if (!entry)
      throw new Refusal('unknown', `Unknown ${id === undefined ? 'tool' : 'schema'}: ${wanted.slice(0, 500)}`);
    const tool = session.view.listed(entry);
    return Json.object({
      name: entry.alias,
      schema_id: schemaId(entry, host),
      inputSchema: tool.get('inputSchema'),
      outputSchema: tool.get('outputSchema'),
    });
  });
}
