/** The files of a server directory, in the layout of the Qt MCP server framework. */
import { statSync } from 'node:fs';
import type { JsonObject } from '../../../../services/core/protocol/json.ts';
import { isObject } from '../../../../services/core/support/collections.ts';
import { findMistakes } from '../../../../services/daemon/config/check.ts';
import { parseJson, readText } from '../../../../services/daemon/config/parse.ts';
import type { Section } from './layout.ts';

const VERSION = 1;
const LARGEST_FILE_BYTES = 48 * 1024 * 1024;

const text = { type: 'string' };
const object = { type: 'object' };
const described = { name: text, title: text, description: text, icons: { type: 'array' }, _meta: object };

function record(properties: object, required: string[] = []): object {
  return { type: 'object', properties, required, additionalProperties: false };
}

const SCHEMAS = {
  config: record({
    formatVersion: { enum: [VERSION] },
    port: { type: 'integer', minimum: 0, maximum: 65535 },
    serverInfo: record({ name: text, title: text, version: text }),
    instructions: text,
  }),
  tools: record(
    {
      ...described,
      execHandler: text,
      execMethod: text,
      inputSchema: object,
      outputSchema: object,
      annotations: object,
      'x-ohmcp': object,
    },
    ['name', 'execHandler', 'execMethod'],
  ),
  resources: record(
    {
      ...described,
      uri: text,
      mimeType: text,
      annotations: object,
      type: { enum: ['file', 'wrapper', 'content'] },
      filePath: text,
      handlerName: text,
      content: text,
      blob: { type: 'string', pattern: '^[A-Za-z0-9+/]*={0,2}$' },
    },
    ['uri'],
  ),
  prompts: record(
    {
      ...described,
      arguments: {
        type: 'array',
        items: record({ name: text, title: text, description: text, required: { type: 'boolean' } }, ['name']),
      },
      template: text,
      completions: { type: 'object', additionalProperties: { type: 'array', items: text } },
    },
    ['name', 'template'],
  ),
};

export interface ServerConfig {
  formatVersion?: typeof VERSION;
  port?: number;
  serverInfo?: { name?: string; title?: string; version?: string };
  instructions?: string;
}

export function versioned(config: ServerConfig): ServerConfig {
  return { formatVersion: VERSION, ...config };
}

/** Throws what is wrong with the file. A key of someone else's is kept, unless it looks like a misspelling. */
export function readDefinition(file: string, kind: Section | 'config'): JsonObject {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (stats && !stats.isFile()) throw new Error('it is not a regular file');
  if (stats && stats.size > LARGEST_FILE_BYTES) throw new Error(`it is over ${LARGEST_FILE_BYTES} bytes long`);
  const value = parseJson(readText(file), () => false);
  if (!isObject(value)) throw new Error(value === undefined ? 'it is empty' : 'it must hold an object');
  // Programs that write these files give null for a field that they leave unset.
  const fields = Object.fromEntries(Object.entries(value).filter(([, member]) => member !== null));
  const mistakes = findMistakes(SCHEMAS[kind], fields).filter((mistake) => !mistake.includes('The nearest is'));
  if (mistakes.length > 0) throw new Error(mistakes.join('; '));
  return fields;
}
