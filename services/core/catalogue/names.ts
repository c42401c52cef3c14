import type { Host } from '../host.ts';
import { LIMITS } from '../limits.ts';
import { StoredDocument } from '../support/document.ts';
import { uriTable } from './uris.ts';

/** What every client accepts, leaving room for the prefix that some add. */
const SAFE = /^[A-Za-z][A-Za-z0-9_-]{0,47}$/;
const MAX_LENGTH = 48;
const HASH_LENGTH = 8;
const MAX_PREFIX_LENGTH = 16;

type Claim = [kind: string, server: string, prefix: string, name: string];

export interface Named {
  readonly name: string;
  readonly prefix: string;
}

/** Gives each tool and prompt its listed name, for good: a newcomer never takes one that a client has seen. */
export class Names {
  /** The server that first listed each URI, for as long as the daemon runs. */
  readonly uriOwners = uriTable(LIMITS.listedItems);
  private readonly document: StoredDocument<[alias: string, ...Claim][]>;
  private readonly aliases = new Map<string, string>();
  private readonly taken = new Set<string>();
  private unsaved = false;

  constructor(private readonly host: Host) {
    this.document = new StoredDocument(host.storage, 'names');
    for (const [alias, ...claim] of this.document.load() ?? []) this.record(claim, alias);
    this.unsaved = false;
  }

  /** The listed names of `names`, in order. Those that are safe as they stand choose first. */
  assign(kind: string, server: Named, names: readonly string[]): string[] {
    const claimOf = (name: string): Claim => [kind, server.name, server.prefix, name];
    for (const name of names) if (SAFE.test(join(server.prefix, name))) this.aliasOf(claimOf(name));
    return names.map((name) => this.aliasOf(claimOf(name)));
  }

  /** Frees the names of servers that are gone or have another prefix. */
  keepOnly(isPresent: (server: Named) => boolean): void {
    for (const [key, alias] of this.aliases) {
      const [kind, name, prefix] = JSON.parse(key) as Claim;
      if (isPresent({ name, prefix })) continue;
      this.aliases.delete(key);
      this.taken.delete(`${kind} ${alias}`);
      this.unsaved = true;
    }
  }

  save(): void {
    if (!this.unsaved) return;
    this.unsaved = false;
    this.document.save(Array.from(this.aliases, ([key, alias]) => [alias, ...(JSON.parse(key) as Claim)]));
  }

  private aliasOf(claim: Claim): string {
    const key = JSON.stringify(claim);
    const known = this.aliases.get(key);
    if (known) return known;
    const [kind, , prefix, name] = claim;
    let alias = join(prefix, name).replace(/[ ./:@]/g, '_');
    for (let attempt = 0; !SAFE.test(alias) || this.taken.has(`${kind} ${alias}`); attempt++) {
      alias = `${readableStem(prefix, name)}_${this.host.sha256(key + attempt).slice(0, HASH_LENGTH)}`;
    }
    this.record(claim, alias);
    return alias;
  }

  private record(claim: Claim, alias: string): void {
    this.aliases.set(JSON.stringify(claim), alias);
    this.taken.add(`${claim[0]} ${alias}`);
    this.unsaved = true;
  }
}

function join(prefix: string, name: string): string {
  return prefix ? `${prefix}__${name}` : name;
}

function readableStem(prefix: string, name: string): string {
  const clean = (text: string): string => text.replace(/[^A-Za-z0-9_-]+/g, '_').replace(/^_+|(?<!_)_+$/g, '');
  const stem = join(clean(prefix).slice(0, MAX_PREFIX_LENGTH), clean(name) || 'tool');
  return (/^[A-Za-z]/.test(stem) ? stem : `x${stem}`).slice(0, MAX_LENGTH - HASH_LENGTH - 1);
}
