import { type Caller, onBehalfOf } from '../caller.ts';
import type { View } from '../catalogue/view.ts';
import { LIMITS } from '../limits.ts';
import { locateResource, useResource } from '../methods/resources.ts';
import { Refusal } from '../protocol/errors.ts';
import { EMPTY, Json } from '../protocol/json.ts';
import { kindsOf, listChanged, type Topic } from '../protocol/types.ts';
import type { Subscriber } from '../providers/subscriptions.ts';
import { sameItems } from '../support/collections.ts';
import type { Session } from './session.ts';

const FIRST_RENEWAL_MS = 100;
const LAST_RENEWAL_MS = 30_000;

/** Tells one client of changes: a legacy session on its own stream, or a modern `subscriptions/listen`. */
export class Listener {
  private readonly subscribers = new Map<string, Subscriber>();
  private seen: View;

  constructor(
    private readonly session: Session,
    private readonly topics: readonly Topic[],
    private readonly send: (method: string, params: Json) => void,
  ) {
    this.seen = session.view;
    session.listeners.add(this);
  }

  /** Announces only what this client can see to have changed. */
  checkLists(): void {
    const [before, after] = [this.seen, this.session.view];
    if (before === after) return;
    this.seen = after;
    for (const topic of this.topics) {
      if (!sameItems(contentsOf(before, topic), contentsOf(after, topic))) this.send(listChanged(topic), EMPTY);
    }
  }

  async subscribe(uri: string, caller: Caller): Promise<void> {
    if (this.subscribers.has(uri)) return;
    if (this.subscribers.size >= LIMITS.subscriptionsPerListener)
      throw new Refusal('limited', 'Too many subscriptions.');
    const subscriber: Subscriber = {
      updated: (params) => this.updated(uri, params),
      lost: () => this.renew(uri, subscriber, onBehalfOf(caller), FIRST_RENEWAL_MS),
    };
    this.subscribers.set(uri, subscriber);
    try {
      await this.attach(uri, subscriber, caller);
    } catch (error) {
      this.subscribers.delete(uri);
      throw error;
    }
  }

  unsubscribe(uri: string): void {
    this.subscribers.get(uri)?.release?.();
    this.subscribers.delete(uri);
  }

  close(): void {
    this.session.listeners.delete(this);
    for (const uri of this.subscribers.keys()) this.unsubscribe(uri);
  }

  private async attach(uri: string, subscriber: Subscriber, caller: Caller): Promise<void> {
    await useResource('resources/subscribe', Json.of({ uri }), caller, subscriber);
    if (this.subscribers.get(uri) !== subscriber) subscriber.release?.();
  }

  private updated(watched: string, params: Json): void {
    const entry = locateResource(this.session, watched);
    const changed = String(params.value.uri);
    if (!entry || !this.session.agent.policy.grant({ ...entry, name: changed })) return;
    this.send('notifications/resources/updated', changed === entry.name ? params.with({ uri: watched }) : params);
  }

  /** Subscribes on the next instance, and reports an update, since one may have been missed. */
  private renew(uri: string, subscriber: Subscriber, caller: Caller, pauseMs: number): void {
    this.session.broker.host.after(pauseMs, () => {
      if (this.subscribers.get(uri) !== subscriber) return;
      this.attach(uri, subscriber, caller).then(
        () => this.send('notifications/resources/updated', Json.of({ uri })),
        () => this.renew(uri, subscriber, caller, Math.min(2 * pauseMs, LAST_RENEWAL_MS)),
      );
    });
  }
}

function contentsOf(view: View, topic: Topic): readonly string[] {
  return view.derive(`contents ${topic}`, () => [
    ...kindsOf(topic).flatMap((kind) =>
      view.visible(kind).flatMap(({ alias, definition }) => [alias, definition.text]),
    ),
    ...(topic === 'tools' ? [view.discovery, ...view.gatewayTools.map(({ definition }) => definition.name)] : []),
  ]);
}
