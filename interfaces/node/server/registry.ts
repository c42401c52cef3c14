import { messageOf } from '../../../services/core/protocol/errors.ts';
import { Emitter } from '../../../services/core/support/emitter.ts';

/** A server's tools, resources or prompts, each with the form that clients are listed. */
export class Registry<Item extends { listed: object }> {
  /** @internal */
  readonly items = new Map<string, Item>();
  /** @internal */
  readonly edited = new Emitter();
  /** @internal Throws to refuse an item. It is set once the server has been started, which loads the checks. */
  admit: ((item: Item) => void) | undefined = undefined;

  constructor(private readonly noun: string) {}

  has(key: string): boolean {
    return this.items.has(key);
  }

  /** Returns whether it was there. */
  remove(key: string): boolean {
    const existed = this.items.delete(key);
    if (existed) this.edited.emit();
    return existed;
  }

  /** As clients see them, in the order of adding. With `prefix`, only those whose name or URI begins so. */
  list(prefix = ''): Item['listed'][] {
    return [...this.items].filter(([key]) => key.startsWith(prefix)).map(([, item]) => item.listed);
  }

  /** @internal Holds those that are there, and all that follow, to `admit`. */
  enforce(admit: (item: Item) => void): void {
    for (const [key, item] of this.items) this.naming(key, () => admit(item));
    this.admit = admit;
  }

  protected insert(key: string, build: () => Item): void {
    this.naming(key, () => {
      if (typeof key !== 'string' || key === '') throw new Error('it needs a name or a URI');
      if (this.items.has(key)) throw new Error('there already is one');
      const item = build();
      this.admit?.(item);
      this.items.set(key, item);
    });
    this.edited.emit();
  }

  private naming(key: string, work: () => void): void {
    try {
      work();
    } catch (cause) {
      throw new TypeError(`The ${this.noun} ${JSON.stringify(key)} cannot be added: ${messageOf(cause)}`, { cause });
    }
  }
}
