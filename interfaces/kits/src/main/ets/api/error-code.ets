/**
 * The `code` of a BusinessError from this Kit.
 *
 * @syscap SystemCapability.AI.Ohmcp
 * @since 20
 */
export enum ErrorCode {
  /** The app lacks the permission, or the daemon refused the token. */
  PERMISSION_DENIED = 201,
  /** A parameter is wrong: its type, a tool's arguments, or a name that this app cannot see. */
  BAD_PARAMETER = 401,
  /** The system has no ohmcp service, or the service lacks this method. */
  UNSUPPORTED = 801,
  /** The service cannot be reached. The request was not sent, so it is safe to repeat. */
  SERVICE_UNAVAILABLE = 7000001,
  /** The request was sent, and then the connection ended or its provider died or fell silent. It may have run. */
  OUTCOME_UNKNOWN = 7000002,
  /** The request's `timeout` passed. The request may have run. */
  TIMEOUT = 7000003,
  /** The request's signal was cancelled. It may have run. */
  CANCELLED = 7000004,
  /** The session is closed. */
  CLOSED = 7000005,
  /** The app's grant does not cover this. */
  NOT_GRANTED = 7000006,
  /** Too many requests. `data.retryAfterMs` may say when to try again. */
  RATE_LIMITED = 7000007,
  /** The server or app behind the tool is down. The request is safe to repeat. */
  PROVIDER_UNAVAILABLE = 7000008,
  /** The call needed approval, which was refused or never given. */
  NOT_APPROVED = 7000009,
  /** Any other JSON-RPC error. `data.rpcCode` has its code. */
  REQUEST_FAILED = 7000010,
}

/**
 * The `data` of a BusinessError that came from the service.
 *
 * @syscap SystemCapability.AI.Ohmcp
 * @since 20
 */
export interface ErrorData {
  rpcCode: number;
  retryAfterMs?: number;
}
