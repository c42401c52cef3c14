import { basename, dirname, relative, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { messageOf } from '../../../../services/core/protocol/errors.ts';
import type { JsonObject } from '../../../../services/core/protocol/json.ts';
import { ignore } from '../../../../services/core/support/waiting.ts';
import { UsageError } from '../../../../services/daemon/config/config.ts';
import { admitTool } from '../running/call-tool.ts';
import { createServer, type Server } from '../server.ts';
import { readDefinition, type ServerConfig } from './format.ts';
import type { LoadedServer, LoadOptions } from './index.ts';
import { CONFIG_FILE, definitionFiles, pathIn, SECTIONS, type Section, watchDirectory } from './layout.ts';

const RESOURCE_FIELDS = { file: 'filePath', wrapper: 'handlerName' } as const;

/** What one file has added to the server. */
interface Added {
  section: Section;
  key: string;
  text: string;
}

export class Loader implements LoadedServer {
  readonly server: Server;
  readonly port: number | undefined;
  problems: string[] = [];
  close: () => void = ignore;
  private readonly added = new Map<string, Added>();

  private constructor(
    private readonly directory: string,
    { port, serverInfo = {}, instructions }: ServerConfig,
    private readonly handlers: JsonObject | undefined,
    private readonly onProblem: (problem: string) => void,
  ) {
    const { name = basename(directory), title, version } = serverInfo;
    this.server = createServer({ name, title, version, instructions });
    this.server.tools.enforce(admitTool);
    this.port = port;
  }

  static async open(given: string, { handlers, watch, onProblem = console.error }: LoadOptions): Promise<Loader> {
    const directory = resolve(given);
    const file = pathIn(directory, CONFIG_FILE);
    const config = await naming(file, () => readDefinition(file, 'config'));
    const named = typeof handlers === 'string' ? await naming(handlers, () => importHandlers(handlers)) : handlers;
    const loader = new Loader(directory, config, named as JsonObject | undefined, onProblem);
    if (watch) loader.close = watchDirectory(directory, () => loader.reload());
    loader.reload();
    return loader;
  }

  reload(): void {
    const problems: string[] = [];
    const attempt = (file: string, work: () => void): void => {
      try {
        work();
      } catch (error) {
        problems.push(`${relative(dirname(this.directory), file)}: ${messageOf(error)}`);
      }
    };

    const found = new Map<string, [Section, JsonObject]>();
    for (const section of SECTIONS) {
      attempt(this.directory, () => {
        for (const file of definitionFiles(this.directory, section)) {
          attempt(file, () => found.set(file, [section, readDefinition(file, section)]));
        }
      });
    }
    // All removals come first, so that a definition can move to another file.
    for (const [file, { section, key, text }] of this.added) {
      if (JSON.stringify(found.get(file)?.[1]) === text) continue;
      this.server[section].remove(key);
      this.added.delete(file);
    }
    for (const [file, [section, definition]] of found) {
      if (!this.added.has(file)) attempt(file, () => this.added.set(file, this.add(section, definition)));
    }

    const known = new Set(this.problems);
    this.problems = problems.sort();
    for (const problem of problems) if (!known.has(problem)) this.onProblem(problem);
  }

  private add(section: Section, definition: JsonObject): Added {
    const { $schema: _, ...fields } = definition;
    const { tools, resources, prompts } = this.server;
    if (section === 'tools') {
      const { execHandler, execMethod, ...tool } = fields;
      const object = this.handlerNamed(execHandler as string);
      if (typeof object[execMethod as string] !== 'function') {
        throw new Error(`the handler "${execHandler}" has no method "${execMethod}"`);
      }
      tools.add({ ...tool, object, method: execMethod } as never);
    } else if (section === 'prompts') {
      const { completions, ...prompt } = fields;
      prompts.add({ ...prompt, complete: completions } as never);
    } else {
      resources.add(this.resourceOf(fields) as never);
    }
    const key = String(section === 'resources' ? fields.uri : fields.name);
    return { section, key, text: JSON.stringify(definition) };
  }

  private resourceOf(fields: JsonObject): object {
    const { type, filePath, handlerName, content = '', blob, ...resource } = fields as Record<string, string>;
    for (const [kind, field] of Object.entries(RESOURCE_FIELDS)) {
      if (type === kind && !fields[field]) throw new Error(`the type "${kind}" needs "${field}"`);
      if (!type && fields[field]) throw new Error(`"${field}" needs "type": "${kind}"`);
    }
    if (type === 'wrapper') return { ...resource, wrapper: this.handlerNamed(handlerName as string) };
    if (type !== 'file') return { ...resource, content: blob === undefined ? content : Buffer.from(blob, 'base64') };
    return { ...resource, file: resolve(dirname(this.directory), String(filePath).replaceAll('\\', '/')) };
  }

  private handlerNamed(name: string): JsonObject {
    if (!this.handlers) throw new Error(`it needs the handler "${name}", and no handlers were given`);
    const handler = Object.hasOwn(this.handlers, name) ? this.handlers[name] : undefined;
    if (!handler) throw new Error(`there is no handler "${name}"`);
    return handler as JsonObject;
  }
}

/** A CommonJS module's exports arrive as its default export. */
async function importHandlers(path: string): Promise<object> {
  const module = await import(pathToFileURL(path).href);
  return { ...module.default, ...module };
}

async function naming<Result>(file: string, work: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (cause) {
    throw new UsageError(`${file}: ${messageOf(cause)}`, { cause });
  }
}
