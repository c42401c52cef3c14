/** What one server offers, and how it is fetched. */
import { LIMITS } from '../limits.ts';
import { EMPTY, Json } from '../protocol/json.ts';
import { type Kind, LISTS } from '../protocol/types.ts';
import { sameItems } from '../support/collections.ts';
import type { Provider } from './provider.ts';
import { defectOf, mended } from './usable.ts';

/** Never changed, only replaced, so that identity tells whether anything compiled from it is still good. */
export type Listing = Readonly<Record<Kind, readonly Json[]>>;

export const NO_LISTING: Listing = { tools: [], prompts: [], resources: [], resourceTemplates: [] };

export interface FetchedList {
  items: Json[];
  /** Why each item that was left out is unusable. */
  withheld: string[];
  /** The shortest `ttlMs` of its pages, if the server gave any. */
  ttlMs: number | undefined;
}

export async function fetchList(provider: Provider, kind: Kind): Promise<FetchedList> {
  const { method, key } = LISTS[kind];
  const items = new Map<unknown, Json>();
  const withheld: string[] = [];
  const cursors = new Set<string>();
  let ttlMs: number | undefined;
  for (let params = EMPTY; ; ) {
    const page = await provider.request({ method, params });
    for (const listed of page.get(kind)?.items() ?? []) {
      const item = mended(kind, listed);
      const defect = defectOf(kind, item);
      if (defect) withheld.push(`${method}: ${defect}`);
      else if (!items.has(item.value[key])) items.set(item.value[key], item);
    }
    const { nextCursor: cursor, ttlMs: pageTtlMs } = page.value;
    if (typeof pageTtlMs === 'number') ttlMs = Math.max(0, Math.min(pageTtlMs, ttlMs ?? pageTtlMs));
    if (typeof cursor !== 'string' || cursors.has(cursor)) break;
    if (items.size >= LIMITS.listedItems || cursors.add(cursor).size >= LIMITS.listPages) {
      withheld.push(`${method}: all after the first ${items.size} items`);
      break;
    }
    params = Json.of({ cursor });
  }
  return { items: [...items.values()], withheld, ttlMs };
}

/** `listing` itself if nothing differs. */
export function withList(listing: Listing, kind: Kind, items: readonly Json[]): Listing {
  return sameItems(textsOf(listing[kind]), textsOf(items)) ? listing : { ...listing, [kind]: items };
}

export function textsOf(items: readonly Json[]): string[] {
  return items.map((item) => item.text);
}
