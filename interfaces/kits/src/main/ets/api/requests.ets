import type { Callback } from '@ohos.base';
import type { CancelSignal } from './cancel-signal';

/**
 * A JSON object.
 *
 * @syscap SystemCapability.AI.Ohmcp
 * @since 20
 */
export type JsonObject = Record<string, Object | null>;

/**
 * How far a request has come. `progress` only grows.
 *
 * @syscap SystemCapability.AI.Ohmcp
 * @since 20
 */
export interface Progress {
  progress: number;
  total?: number;
  message?: string;
}

/**
 * What any long request accepts.
 *
 * @syscap SystemCapability.AI.Ohmcp
 * @since 20
 */
export interface RequestOptions {
  /** Milliseconds until the request is cancelled and fails with TIMEOUT. Without it, the service's own limit holds. */
  timeout?: number;
  signal?: CancelSignal;
  onProgress?: Callback<Progress>;
}
