// One request, from the app's call to its one outcome. Its frame is written at once, so later changes to the
// arguments do not reach the service.
import type { Callback } from '@ohos.base';
import { CancelSignal } from '../api/cancel-signal';
import { ErrorCode } from '../api/error-code';
import type { JsonObject, Progress, RequestOptions } from '../api/requests';
import { check, checkDuration, Failure } from './failures';
import { members, type ReadResult } from './wire';

let lastId = 0;

export class Request {
  readonly id: number = ++lastId;
  readonly outcome: Promise<Object>;
  readonly onProgress?: Callback<Progress>;
  frame: string;
  /** Set by whoever holds the request, to let go of it when the app gives up. */
  onAbandon?: Callback<Request>;
  read?: ReadResult;
  private resolve?: Callback<Object>;
  private reject?: Callback<Error>;
  private release?: () => void;

  /** `params` and `meta` are members of the parameters and of their `_meta`, as text. */
  constructor(method: string, params: string, options?: RequestOptions, meta: string = '') {
    if (options !== undefined) {
      checkOptions(options);
      this.onProgress = options.onProgress;
      if (this.onProgress !== undefined) meta = members(meta, `"progressToken":${this.id}`);
      this.watch(options.timeout, options.signal);
    }
    if (meta !== '') params = members(params, `"_meta":{${meta}}`);
    this.frame = `{"jsonrpc":"2.0","id":${this.id},"method":"${method}","params":{${params}}}`;
    this.outcome = new Promise<Object>((resolve, reject) => {
      this.resolve = resolve;
      this.reject = reject;
    });
  }

  succeed(result: JsonObject, frame: string): void {
    this.release?.();
    try {
      this.resolve?.(this.read === undefined ? result : this.read(result, frame));
    } catch (error) {
      this.reject?.(error as Error);
    }
  }

  fail(error: Failure): void {
    this.release?.();
    this.reject?.(error);
  }

  private watch(timeout?: number, signal?: CancelSignal): void {
    const abandon = (code: ErrorCode, message: string): void => {
      this.onAbandon?.(this);
      this.fail(new Failure(code, message));
    };
    const cancel = (): void => abandon(ErrorCode.CANCELLED, 'The request was cancelled.');
    const expire = (): void => abandon(ErrorCode.TIMEOUT, `No answer came in ${timeout} ms.`);
    const timer = timeout === undefined ? undefined : setTimeout(expire, timeout);
    signal?.on('cancel', cancel);
    this.release = (): void => {
      if (timer !== undefined) clearTimeout(timer);
      signal?.off('cancel', cancel);
    };
  }
}

function checkOptions(options: RequestOptions): void {
  check(typeof options === 'object' && options !== null, 'options must be an object.');
  checkDuration('timeout', options.timeout);
  check(options.signal === undefined || options.signal instanceof CancelSignal, 'signal must be a CancelSignal.');
  check(options.onProgress === undefined || typeof options.onProgress === 'function', 'onProgress must be a function.');
  if (options.signal?.cancelled)
    throw new Failure(ErrorCode.CANCELLED, 'The request was cancelled before it was sent.');
}
