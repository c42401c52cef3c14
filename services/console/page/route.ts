/** The place in the console is kept in the fragment, as `#/page?name=value`. */
import { Store } from './store.ts';

export interface Route {
  page: string;
  query: URLSearchParams;
}

function current(): Route {
  const [, page = '', query] = /^#\/([^?]*)(.*)/.exec(location.hash) ?? [];
  return { page, query: new URLSearchParams(query) };
}

export const route = new Store(current());
addEventListener('hashchange', () => route.set(current()));

export function linkTo(page: string, query?: Record<string, string>): string {
  return `#/${page}${query ? `?${new URLSearchParams(query)}` : ''}`;
}
