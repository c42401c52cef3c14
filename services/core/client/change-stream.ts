import type { Requester } from '../caller.ts';
import type { Host } from '../host.ts';
import { CODES, methodNotFound, RpcError } from '../protocol/errors.ts';
import { Json } from '../protocol/json.ts';
import { type ServerCapabilities, TOPICS, type Topic } from '../protocol/types.ts';
import type { ProviderContext } from '../providers/provider.ts';
import { Cancellation } from '../support/cancellation.ts';
import { deferred, ignore, settlesWithin, sleep } from '../support/waiting.ts';
import type { Connection } from './connection.ts';
import { modernEnvelope } from './handshake.ts';
import { silentRequester } from './silent-requester.ts';

const ACKNOWLEDGE_MS = 2000;
const FIRST_REOPEN_MS = 100;
const LAST_REOPEN_MS = 30_000;

/** Holds `subscriptions/listen` open on a modern server, and opens it again after a drop or a change of filter. */
export class ChangeStream {
  private readonly topics: Topic[];
  private readonly uris = new Set<string>();
  private current: Cancellation | undefined = undefined;
  /** Streams open one at a time, so that an acknowledgement always belongs to the newest. */
  private opening: Promise<void> = Promise.resolve();
  private queued = false;
  private reopenMs = FIRST_REOPEN_MS;

  constructor(
    private readonly host: Host,
    private readonly connection: Connection,
    private readonly capabilities: ServerCapabilities,
    private readonly context: ProviderContext,
  ) {
    this.topics = TOPICS.filter((topic) => capabilities[topic]?.listChanged);
  }

  async watch(uri: string, wanted: boolean): Promise<void> {
    if (!this.capabilities.resources?.subscribe) throw methodNotFound('resources/subscribe');
    if (wanted) this.uris.add(uri);
    else this.uris.delete(uri);
    await this.open();
  }

  open(): Promise<void> {
    if (!this.queued) this.opening = this.opening.then(() => this.replace());
    this.queued = true;
    return this.opening;
  }

  private async replace(): Promise<void> {
    this.queued = false;
    const previous = this.current;
    this.current = undefined;
    if (this.topics.length > 0 || this.uris.size > 0) {
      this.current = new Cancellation();
      const acknowledged = deferred();
      this.connection.onAcknowledged = acknowledged.resolve;
      const ended = this.listen(silentRequester(this.current));
      await settlesWithin(this.host, ACKNOWLEDGE_MS, Promise.race([acknowledged.promise, ended]));
    }
    // Only now, so that no change falls between the two.
    previous?.cancel();
  }

  private async listen(caller: Requester): Promise<void> {
    const notifications = {
      ...Object.fromEntries(this.topics.map((topic) => [`${topic}ListChanged`, true])),
      resourceSubscriptions: this.uris.size > 0 ? [...this.uris] : undefined,
    };
    const opened = this.host.monotonic();
    const request = { method: 'subscriptions/listen', params: Json.of({ notifications }), caller };
    const outcome = await this.connection.request(request, modernEnvelope({}), true).catch((error) => error);
    if (outcome instanceof RpcError && outcome.code === CODES.methodNotFound) return;
    if (this.host.monotonic() - opened > LAST_REOPEN_MS) this.reopenMs = FIRST_REOPEN_MS;
    if (this.current === caller.cancellation) this.recover(caller.cancellation).catch(ignore);
  }

  private async recover(dropped: Cancellation): Promise<void> {
    await sleep(this.host, this.reopenMs);
    this.reopenMs = Math.min(2 * this.reopenMs, LAST_REOPEN_MS);
    if (this.connection.closedBy || this.current !== dropped) return;
    await this.open();
    for (const topic of this.topics) this.context.listChanged(topic);
    for (const uri of this.uris) this.context.resourceUpdated(uri, Json.of({ uri }));
  }
}
