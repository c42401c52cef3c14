import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { writeAtomically } from '../../../../services/daemon/io/files.ts';
import type { Prompt } from '../prompts.ts';
import type { Resource } from '../resources.ts';
import type { Server } from '../server.ts';
import type { Tool } from '../tools.ts';
import { versioned } from './format.ts';
import type { SaveOptions } from './index.ts';
import { CONFIG_FILE, definitionFiles, FOLDERS, pathIn, SECTIONS, type Section } from './layout.ts';

const LONGEST_STEM = 60;

type Handlers = [name: string, object: Record<string, unknown>][];

export function save(server: Server, given: string, { handlers = {}, port, overwrite }: SaveOptions): void {
  const directory = resolve(given);
  const named: Handlers = Object.entries(handlers).filter(([, handler]) => handler === Object(handler));
  const { instructions, ...serverInfo } = server.info;
  const files = new Map<string, object>([
    ...filesOf(directory, 'tools', server.tools.items, (tool) => toolFile(tool, named)),
    ...filesOf(directory, 'resources', server.resources.items, (item) => resourceFile(item, named, dirname(directory))),
    ...filesOf(directory, 'prompts', server.prompts.items, promptFile),
    [pathIn(directory, CONFIG_FILE), versioned({ port, serverInfo, instructions })],
  ]);
  const texts = Array.from(files, ([file, definition]) => [file, `${JSON.stringify(definition, null, 2)}\n`] as const);

  const before = SECTIONS.flatMap((section) => definitionFiles(directory, section));
  if (!overwrite && (before.length > 0 || existsSync(pathIn(directory, CONFIG_FILE)))) {
    throw new Error(`${directory} already holds a server. Pass "overwrite" to replace it`);
  }
  // A resource's own data may lie among the definitions.
  const served = Array.from(server.resources.items.values(), ({ source }) => 'file' in source && source.file);
  for (const [file, text] of texts) {
    mkdirSync(dirname(file), { recursive: true });
    writeAtomically(file, text, 0o644);
  }
  for (const file of before) if (!files.has(file) && !served.includes(file)) rmSync(file);
}

/** Files are numbered, which keeps their order, and keeps apart names that a file system would take for one. */
function filesOf<Item>(
  directory: string,
  section: Section,
  items: Map<string, Item>,
  fileOf: (item: Item) => object | string,
): [file: string, definition: object][] {
  const folder = pathIn(directory, FOLDERS[section]);
  return Array.from(items, ([key, item], index) => {
    const definition = fileOf(item);
    if (typeof definition === 'string') throw new Error(`${JSON.stringify(key)} cannot be saved: ${definition}`);
    const number = String(index + 1).padStart(String(items.size).length, '0');
    const stem = [...key.toLowerCase().replace(/[^\p{L}\p{N}_-]+/gu, '-')].slice(0, LONGEST_STEM).join('');
    return [join(folder, `${number}-${stem}.json`), definition];
  });
}

// Each of these gives the definition, or why there can be none.

function toolFile({ listed, target: { object, method } }: Tool, handlers: Handlers): object | string {
  const [execHandler] = handlers.find(([, handler]) => handler === object) ?? [];
  if (execHandler) return { ...listed, execHandler, execMethod: method };
  for (const [name, handler] of handlers) {
    const execMethod = Object.keys(handler).find((key) => handler[key] === object[method]);
    if (execMethod) return { ...listed, execHandler: name, execMethod };
  }
  return 'its code is not a method of any of the "handlers"';
}

function resourceFile({ listed, source }: Resource, handlers: Handlers, base: string): object | string {
  if ('read' in source) return 'a directory has no templates or functions. Use a wrapper';
  if ('file' in source) {
    const below = relative(base, source.file);
    return { ...listed, type: 'file', filePath: below.startsWith('..') ? source.file : below.replaceAll(sep, '/') };
  }
  if ('wrapper' in source) {
    const [handlerName] = handlers.find(([, handler]) => handler === (source.wrapper as object)) ?? [];
    return handlerName ? { ...listed, type: 'wrapper', handlerName } : 'its wrapper is not one of the "handlers"';
  }
  const { content } = source;
  const data = typeof content === 'string' ? { content } : { blob: Buffer.from(content).toString('base64') };
  return { ...listed, type: 'content', ...data };
}

function promptFile({ listed, template, complete }: Prompt): object | string {
  const isData = template !== undefined && Object.values(complete ?? {}).every(Array.isArray);
  return isData ? { ...listed, template, completions: complete } : 'a directory has no functions for prompts';
}
