import { Json } from '../protocol/json.ts';
import { getOrCreate } from '../support/collections.ts';
import { ignore } from '../support/waiting.ts';
import type { Provider } from './provider.ts';

export interface Subscriber {
  updated(params: Json): void;
  /** The instance has ended, and the subscription with it. */
  lost(): void;
  /** Set once subscribed. */
  release?: () => void;
}

/** The resources of one instance that clients watch. The server sees one subscription for each URI. */
export class Subscriptions {
  private readonly byUri = new Map<string, { subscribers: Set<Subscriber>; accepted: Promise<Json> }>();

  constructor(private readonly provider: Provider) {}

  get size(): number {
    return this.byUri.size;
  }

  async add(uri: string, subscriber: Subscriber): Promise<Json> {
    const { subscribers, accepted } = getOrCreate(this.byUri, uri, () => ({
      subscribers: new Set(),
      accepted: this.provider.request({ method: 'resources/subscribe', params: Json.of({ uri }) }),
    }));
    subscribers.add(subscriber);
    try {
      const result = await accepted;
      subscriber.release = () => this.remove(uri, subscriber);
      return result;
    } catch (error) {
      this.byUri.delete(uri);
      throw error;
    }
  }

  /** An update may name a part of the resource that was subscribed to. */
  deliver(uri: string, params: Json): void {
    for (const [watched, { subscribers }] of this.byUri) {
      const covered = uri === watched || uri.startsWith(watched.endsWith('/') ? watched : `${watched}/`);
      if (covered) for (const subscriber of subscribers) subscriber.updated(params);
    }
  }

  loseAll(): void {
    const all = [...this.byUri.values()].flatMap(({ subscribers }) => [...subscribers]);
    this.byUri.clear();
    for (const subscriber of all) subscriber.lost();
  }

  private remove(uri: string, subscriber: Subscriber): void {
    const subscribers = this.byUri.get(uri)?.subscribers;
    if (!subscribers?.delete(subscriber) || subscribers.size > 0) return;
    this.byUri.delete(uri);
    this.provider.request({ method: 'resources/unsubscribe', params: Json.of({ uri }) }).catch(ignore);
  }
}
