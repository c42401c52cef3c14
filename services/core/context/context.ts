/** Everything that spares a model's context. A caller or its owner asks for each; a plain client gets plain MCP. */
import type { Broker } from '../broker.ts';
import type { ToolSearch } from '../search/tool-search.ts';
import { addDeltas } from './deltas.ts';
import type { HandleStore } from './handle-store.ts';
import { addHandles } from './handles.ts';
import { addCompactLists } from './lists.ts';
import type { Savings } from './savings.ts';
import { addSearchMode } from './search-mode.ts';

export function addContext(broker: Broker, search: ToolSearch, savings: Savings, handles: () => HandleStore): void {
  addCompactLists(broker, savings);
  addSearchMode(broker, search, savings);
  addHandles(broker, savings, handles);
  // Last, and so outermost: a delta describes what the caller would otherwise have been sent.
  addDeltas(broker, savings);
}
