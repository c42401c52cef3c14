/**
 * @file MCP as a service of the system: call the tools that this app was granted, and offer tools to other apps.
 * @kit OhmcpKit
 */
import type { ConnectOptions, Session } from './api/session';
import { openNativeChannel } from './channel/native-channel';
import { webSocketOpener } from './channel/websocket-channel';
import { checkDuration } from './session/failures';
import { KitSession } from './session/kit-session';

export * from './api/approvals';
export * from './api/cancel-signal';
export * from './api/content';
export * from './api/error-code';
export * from './api/requests';
export * from './api/session';
export * from './api/tools';
export * from './api/workflows';

const DEFAULT_WAIT_MS = 10000;

/**
 * Opens a session with the system's ohmcp service or, given `url` and `token`, with a daemon elsewhere.
 * The system's service is reached from the main thread only.
 *
 * @permission ohos.permission.ACCESS_OHMCP, or ohos.permission.INTERNET with `url`
 * @param { ConnectOptions } [options] - Where to connect, and how long to wait.
 * @returns { Promise<Session> } The open session.
 * @throws { BusinessError } 201 - The app lacks the permission, or the daemon refused the token.
 * @throws { BusinessError } 401 - An option is wrong.
 * @throws { BusinessError } 801 - This system has no ohmcp service. Give `url` and `token`.
 * @throws { BusinessError } 7000001 - The service did not answer within `connectTimeout`.
 * @syscap SystemCapability.AI.Ohmcp
 * @since 20
 */
export async function connect(options?: ConnectOptions): Promise<Session> {
  checkDuration('connectTimeout', options?.connectTimeout);
  const isRemote = options?.url !== undefined || options?.token !== undefined;
  const open = isRemote ? webSocketOpener(options?.url, options?.token) : openNativeChannel;
  const session = new KitSession(open, options?.connectTimeout ?? DEFAULT_WAIT_MS);
  await session.start();
  return session;
}
