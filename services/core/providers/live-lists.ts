import type { Host } from '../host.ts';
import { CODES, messageOf, RpcError } from '../protocol/errors.ts';
import { KINDS, type Kind, LISTS, type ServerCapabilities } from '../protocol/types.ts';
import { ignore, settlesWithin } from '../support/waiting.ts';
import { type FetchedList, fetchList } from './listing.ts';
import type { Provider } from './provider.ts';

/** How long calls wait, at a start, for the lists that they do not need. */
const OTHER_LISTS_MS = 2000;
/** How long to trust a list from a server that neither announces changes nor gives a lifetime. */
const UNANNOUNCED_TTL_MS: Record<Kind, number> = { tools: 5000, prompts: 5000, resources: 0, resourceTemplates: 5000 };

interface ListState {
  expiresAt: number;
  /** When a client's copy expires. Only a server's own `ttlMs` sets it. */
  promisedUntil: number;
  fetching?: Promise<void>;
  outdated?: boolean;
}

/** Keeps the lists of one running provider current. */
export class LiveLists {
  private readonly states = new Map<Kind, ListState>();

  constructor(
    private readonly host: Host,
    private readonly provider: Provider,
    private readonly capabilities: ServerCapabilities,
    private readonly fetched: (kind: Kind, list: FetchedList) => void,
  ) {}

  async load(): Promise<void> {
    const [tools, ...others] = KINDS.map((kind) => this.refresh(kind));
    const rest = Promise.allSettled(others);
    await tools;
    await settlesWithin(this.host, OTHER_LISTS_MS, rest);
  }

  /** What to wait for before the list can be called current, if anything. */
  freshen(kind: Kind): Promise<void> | undefined {
    const state = this.states.get(kind);
    if (!state || (!state.fetching && this.host.monotonic() < state.expiresAt)) return undefined;
    return (state.fetching ?? this.refresh(kind)).catch(ignore);
  }

  promisedMs(kind: Kind): number {
    return Math.max(0, (this.states.get(kind)?.promisedUntil ?? 0) - this.host.monotonic());
  }

  /** Fetches again, once more if a change is announced meanwhile. */
  refresh(kind: Kind): Promise<void> {
    const state = this.states.get(kind) ?? { expiresAt: 0, promisedUntil: 0 };
    this.states.set(kind, state);
    state.outdated = true;
    state.fetching ??= this.fetchUntilCurrent(kind, state);
    return state.fetching;
  }

  private async fetchUntilCurrent(kind: Kind, state: ListState): Promise<void> {
    const offered = this.capabilities[LISTS[kind].capability];
    try {
      while (state.outdated) {
        state.outdated = false;
        const list = await this.fetch(kind, offered !== undefined);
        const now = this.host.monotonic();
        state.promisedUntil = now + (list.ttlMs ?? 0);
        state.expiresAt = now + (list.ttlMs ?? (offered?.listChanged ? Infinity : UNANNOUNCED_TTL_MS[kind]));
        this.fetched(kind, list);
      }
    } finally {
      state.fetching = undefined;
    }
  }

  private async fetch(kind: Kind, offered: boolean): Promise<FetchedList> {
    const nothing: FetchedList = { items: [], withheld: [], ttlMs: Infinity };
    // Hand-written servers often declare nothing, and serve tools all the same.
    if (!offered && (kind !== 'tools' || Object.keys(this.capabilities).length > 0)) return nothing;
    try {
      return await fetchList(this.provider, kind);
    } catch (error) {
      if (!(error instanceof RpcError)) throw error;
      if (!offered || error.code === CODES.methodNotFound) return nothing;
      throw new Error(`${LISTS[kind].method} failed: ${messageOf(error)}`);
    }
  }
}
