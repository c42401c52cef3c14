import { type Host, memoryStorage } from '../host.ts';
import { messageOf } from '../protocol/errors.ts';
import { Json } from '../protocol/json.ts';
import { KINDS, type Kind } from '../protocol/types.ts';
import { StoredDocument } from '../support/document.ts';
import { type FetchedList, type Listing, NO_LISTING, textsOf, withList } from './listing.ts';
import type { ProviderInfo, ServerDefinition } from './provider.ts';

interface Stored {
  fingerprint: string;
  info: ProviderInfo;
  usesRoots: boolean;
  /** Each item as the text that the server sent. */
  lists: Record<Kind, string[]>;
}

export interface KnowledgeListener {
  changed(): void;
  toolsReplaced(before: readonly Json[], after: readonly Json[]): void;
}

/** What is known of a server, kept across restarts so that listing wakes nothing. */
export class Knowledge {
  /** Undefined until the server has been listed once. */
  info: ProviderInfo | undefined = undefined;
  usesRoots = false;
  /** What a fresh instance lists. */
  listing: Listing = NO_LISTING;
  readonly withheld = new Map<Kind | 'definitions', string[]>();
  /** What instances have come to list since, which only their holders see. */
  readonly privateListings = new Map<string, Listing>();
  private readonly document: StoredDocument<Stored>;
  /** The tools under an earlier configuration. They are not served, only compared with. */
  private formerTools: readonly Json[] = [];

  constructor(
    private readonly host: Host,
    private readonly definition: ServerDefinition,
    private readonly listener: KnowledgeListener,
  ) {
    const storage = definition.resident ? memoryStorage() : host.storage;
    this.document = new StoredDocument(storage, `catalogue/${host.sha256(definition.name).slice(0, 16)}`);
    this.restore();
  }

  listingOf(holder: string): Listing {
    return this.privateListings.get(holder) ?? this.listing;
  }

  learnInfo(info: ProviderInfo): void {
    if (JSON.stringify(info) === JSON.stringify(this.info)) return;
    this.info = info;
    this.save();
    this.listener.changed();
  }

  learnUsesRoots(): void {
    if (this.usesRoots) return;
    this.usesRoots = true;
    this.save();
  }

  learnList(kind: Kind, { items, withheld }: FetchedList, holder: string | undefined): void {
    this.withheld.set(kind, withheld);
    const before = holder === undefined ? this.listing : this.listingOf(holder);
    const after = withList(before, kind, items);
    if (after === before) return;
    if (kind === 'tools') this.listener.toolsReplaced(this.info ? before.tools : this.formerTools, items);
    if (holder === undefined) {
      this.listing = after;
      this.save();
    } else {
      this.privateListings.set(holder, after);
    }
    this.listener.changed();
  }

  forgetPrivate(holder: string): void {
    if (this.privateListings.delete(holder)) this.listener.changed();
  }

  discard(): void {
    this.document.remove();
  }

  private restore(): void {
    try {
      const stored = this.document.load();
      if (!stored) return;
      const lists = KINDS.map((kind) => [kind, stored.lists[kind].map((text) => Json.raw(text))]);
      const listing = Object.fromEntries(lists) as Listing;
      if (stored.fingerprint !== this.definition.fingerprint) this.formerTools = listing.tools;
      else Object.assign(this, { listing, info: stored.info, usesRoots: stored.usesRoots });
    } catch (error) {
      this.host.log.warn('A stored catalogue will be fetched again', { cause: messageOf(error) });
    }
  }

  private save(): void {
    const { info, usesRoots, listing, definition } = this;
    if (!info || definition.resident) return;
    const lists = Object.fromEntries(KINDS.map((kind) => [kind, textsOf(listing[kind])])) as Stored['lists'];
    try {
      this.document.save({ fingerprint: definition.fingerprint, info, usesRoots, lists });
    } catch (error) {
      this.host.log.warn('A catalogue could not be stored', { server: definition.name, cause: messageOf(error) });
    }
  }
}
