import { join } from 'node:path';
import { textOf } from '../support/client.ts';
import { startDaemon } from '../support/daemon.ts';

/** A daemon whose configuration lies in `folder`, and its owner's client. */
export async function withBuiltins(folder, builtins, { config, ...options } = {}) {
  const daemon = await startDaemon({ builtins, ...config }, { configFile: join(folder, 'config.json'), ...options });
  const client = await daemon.connect();
  return {
    daemon,
    client,
    /** The `structuredContent` of a call that must succeed. */
    async ok(tool, args) {
      const result = await client.call(tool, args);
      if (result.isError) throw new Error(textOf(result));
      return result.structuredContent;
    },
    /** The text of a call that must fail. */
    async refused(tool, args) {
      const result = await client.call(tool, args);
      if (!result.isError) throw new Error(`It was not refused: ${textOf(result).slice(0, 300)}`);
      return textOf(result);
    },
  };
}
