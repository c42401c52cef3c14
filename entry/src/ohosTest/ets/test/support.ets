// The suites reach the system's service, or a daemon elsewhere when `aa test` is given `-s url` and `-s token`.
// Behind either are the servers that `npm run device -- test` starts.
import registry from '@ohos.app.ability.abilityDelegatorRegistry';
import type { BusinessError } from '@ohos.base';
import ohmcp from '@ohos/ohmcp';

export const BUNDLE = 'org.ohmcp.trips';

export function parameter(name: string): string | undefined {
  return registry.getArguments().parameters[`-s ${name}`];
}

/** @throws { BusinessError } As `ohmcp.connect` does. */
export function connect(): Promise<ohmcp.Session> {
  return ohmcp.connect({ url: parameter('url'), token: parameter('token') });
}

export interface Message {
  message: string;
}

export function saying(message: string): Message {
  return { message: message };
}

export function textResult(text: string): ohmcp.ToolResult {
  return { content: [{ type: 'text', text: text }] };
}

export function messageTool(name: string): ohmcp.Tool {
  const schema = '{"type":"object","properties":{"message":{"type":"string"}},"required":["message"]}';
  return { name: name, description: 'A tool of the test suite.', inputSchema: JSON.parse(schema) };
}

/** The code that the promise is rejected with, or 0. */
export async function codeOf(promise: Promise<Object | void>): Promise<number> {
  try {
    await promise;
    return 0;
  } catch (error) {
    return (error as BusinessError).code;
  }
}

export async function until(holds: () => boolean | Promise<boolean>): Promise<void> {
  const deadline = Date.now() + 20000;
  while (!(await holds())) {
    if (Date.now() > deadline) throw new Error('The condition never held.');
    await new Promise<void>((resolve) => setTimeout(resolve, 10));
  }
}
