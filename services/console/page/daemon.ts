/** The way to the daemon. The key is kept in storage, which unlike a cookie belongs to this one port. */
import { parseExactly } from './exact-json.ts';
import { Store } from './store.ts';

export type Connection = 'signing-in' | 'link-spent' | 'signed-out' | 'connected' | 'unreachable';

export const connection = new Store<Connection>('signing-in');

/** Sends a request, and resolves with its result. `params` may be JSON text, which goes as it was typed. */
export async function ask<T>(method: string, params: object | string = {}): Promise<T> {
  const text = typeof params === 'string' ? params : JSON.stringify(params);
  const response = await post('rpc', `{"jsonrpc":"2.0","id":1,"method":"${method}","params":${text}}`).catch(
    (error) => {
      report('unreachable');
      throw error;
    },
  );
  report(response.status === 401 ? 'signed-out' : 'connected');
  const { result, error } = parseExactly<{ result: T; error?: { message: string } }>(await response.text());
  if (error) throw new Error(error.message);
  return result;
}

/** Uses the code in the address, if there is one, and takes it out of the history. */
export async function signIn(): Promise<void> {
  const code = /^#code=(.+)/.exec(location.hash)?.[1];
  if (code) {
    connection.set('signing-in');
    history.replaceState(null, '', location.pathname);
    const response = await post('sign-in', code);
    if (response.ok) localStorage.setItem('key', (await response.json()).key);
  }
  if (connection.value !== 'signing-in') return;
  connection.set(localStorage.getItem('key') ? 'connected' : code ? 'link-spent' : 'signed-out');
}

export async function signOut(): Promise<void> {
  const ended = post('sign-out', '');
  localStorage.removeItem('key');
  connection.set('signed-out');
  await ended;
}

/** An answer that was under way must not undo a sign-out. */
function report(state: Connection): void {
  if (connection.value === 'connected' || connection.value === 'unreachable') connection.set(state);
}

function post(path: string, body: string): Promise<Response> {
  const headers = { 'x-console-key': localStorage.getItem('key') ?? '' };
  return fetch(`console/${path}`, { method: 'POST', headers, body });
}
