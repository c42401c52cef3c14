import type { Caller } from '../caller.ts';
import type { Host } from '../host.ts';
import { CODES, RpcError } from '../protocol/errors.ts';
import type { Json } from '../protocol/json.ts';
import { NO_ROOTS, type RootsHolder, rootsOf } from '../session/roots.ts';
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

  /**
   * `askers` are those whom the question could be about. Until a server is known to ask, callers with different roots
   * share its instance, and none of them may then be answered with another's.
   */
  async answer(askers: RootsHolder[]): Promise<Json> {
    const candidates = askers.length > 0 || !this.claimant || this.roots ? askers : [this.claimant];
    const theirs = await Promise.all(candidates.map(rootsOf));
    const roots = this.roots ?? theirs[0] ?? NO_ROOTS;
    if (theirs.some(({ text }) => text !== roots.text)) {
      throw new RpcError(CODES.internal, 'This instance is serving clients with different roots. Call again');
    }
    this.roots = roots;
    this.asked.resolve();
    return roots;
  }

  /**
   * Servers ask after the handshake and apply the answer in the background, with no sign that they are done.
   * Under a person the first call comes much later; here it is already waiting.
   */
  async applied(host: Host): Promise<void> {
    if (!this.isEmpty && (await settlesWithin(host, ASKING_MS, this.asked.promise))) await sleep(host, APPLYING_MS);
  }
}
