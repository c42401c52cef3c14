import { HANDLE_BYTES_PER_AGENT, HANDLE_UNUSED_MS, type HandleStore } from '../../core/context/handle-store.ts';
import type { Link } from './link.ts';
import type { Shelves } from './shelf.ts';

const MOST_HANDLES = 100_000;

export function redisHandles(link: Link, shelves: Shelves): HandleStore {
  return {
    async put(agent, handle, text) {
      if (!link.isUp || Buffer.byteLength(text) > HANDLE_BYTES_PER_AGENT) return false;
      const keys = shelves.keysOf('handles', agent.key);
      return shelves.put(keys, handle, text, HANDLE_UNUSED_MS, MOST_HANDLES, HANDLE_BYTES_PER_AGENT).then(
        () => true,
        () => false,
      );
    },
    async get(agent, handle) {
      const keys = shelves.keysOf('handles', agent.key);
      return (
        (await link.require('reading a kept result', () => shelves.renew(keys, handle, HANDLE_UNUSED_MS))) ?? undefined
      );
    },
  };
}
