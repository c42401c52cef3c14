import type { Caller } from '../caller.ts';
import type { Host } from '../host.ts';
import type { Json } from '../protocol/json.ts';
import { NO_ROOTS, rootsOf } from '../session/roots.ts';
import { deferred, settlesWithin, sleep } from '../support/waiting.ts';

const ASKING_MS = 1000;
const APPLYING_MS = 100;

/** The one set of roots that an instance is ever told of, so that two projects never meet in it. */
export class InstanceRoots {
  /** The first caller, whose roots these become if the server asks outside any call. */
  claimant: Caller | undefined = undefined;
  private readonly asked = deferred();

  constructor(private roots: Json | undefined) {}

  get isEmpty(): boolean {
    return !this.roots || this.roots.text === NO_ROOTS.text;
  }

  suits(caller: Caller, roots: Json): boolean {
    if (this.roots) return this.roots.text === roots.text;
    if (!this.claimant?.capabilities.roots) return roots.text === NO_ROOTS.text;
    return this.claimant.session === caller.session;
  }

  async answer(asker: Caller | undefined): Promise<Json> {
    const caller = asker ?? this.claimant;
    const roots = this.roots ?? (caller ? await rootsOf(caller) : NO_ROOTS);
    this.roots ??= roots;
    this.asked.resolve();
    return this.roots;
  }

  /**
   * Servers ask after the handshake and apply the answer in the background, with no sign that they are done.
   * Under a person the first call comes much later; here it is already waiting.
   */
  async applied(host: Host): Promise<void> {
    if (!this.isEmpty && (await settlesWithin(host, ASKING_MS, this.asked.promise))) await sleep(host, APPLYING_MS);
  }
}
