import { resolve } from 'node:path';
import type { JsonObject } from '../../../services/core/protocol/json.ts';
import { Emitter } from '../../../services/core/support/emitter.ts';
import type { Awaitable, Completer, Context } from './context.ts';
import { Registry } from './registry.ts';

export interface ResourceDescription {
  /** The URI if absent. */
  name?: string;
  title?: string;
  description?: string;
  mimeType?: string;
  annotations?: JsonObject;
  icons?: object[];
  _meta?: JsonObject;
}

/** Text, bytes, a whole MCP result, or any other object, which is sent as JSON. Undefined means "not found". */
export type ResourceContent = string | Uint8Array | object | undefined;

/** An object that stands for a resource. If it is an `EventEmitter`, its `changed` event reaches subscribers. */
export interface ResourceWrapper {
  getMetadata?(): ResourceDescription | undefined;
  getContent(context: Context): Awaitable<ResourceContent>;
  on?(event: 'changed', listener: () => void): unknown;
  off?(event: 'changed', listener: () => void): unknown;
}

export type ResourceSource =
  | { content: string | Uint8Array }
  /** Read at each request, and watched while anyone subscribes. */
  | { file: string }
  | { read(context: Context): Awaitable<ResourceContent> }
  | { wrapper: ResourceWrapper };

/** The variables of an RFC 6570 template, decoded. One that ends in `*` is a list. */
export type TemplateVariables<Template> = Template extends `${string}{${infer Expression}}${infer Rest}`
  ? Variables<Expression> & TemplateVariables<Rest>
  : string extends Template
    ? Record<string, string | string[] | undefined>
    : unknown;

type Variables<Expression> = Expression extends `${'?' | '&' | ';'}${infer List}`
  ? Partial<Variables<List>>
  : Expression extends `${'+' | '#' | '.' | '/'}${infer List}`
    ? Variables<List>
    : Expression extends `${infer First},${infer Rest}`
      ? Variables<First> & Variables<Rest>
      : Expression extends `${infer Name}*`
        ? Record<Name, string[]>
        : Record<Expression & string, string>;

export interface TemplateSource<Template extends string = string> {
  uriTemplate: Template;
  read(variables: TemplateVariables<Template>, context: Context): Awaitable<ResourceContent>;
  /** By variable. */
  complete?: Record<string, Completer>;
}

export interface Resource {
  readonly listed: ResourceDescription & { name: string; uri?: string; uriTemplate?: string };
  readonly source: ResourceSource | TemplateSource;
}

const SOURCES = ['content', 'file', 'read', 'wrapper'] as const;

/** Resources by URI, and resource templates by their template. */
export class Resources extends Registry<Resource> {
  /** @internal */
  readonly updated = new Emitter<string>();
  private readonly releases = new Map<string, () => void>();

  constructor() {
    super('resource');
  }

  add(resource: ResourceDescription & { uri: string } & ResourceSource): void;
  add<Template extends string>(template: ResourceDescription & TemplateSource<Template>): void;
  add(resource: ResourceDescription & (({ uri: string } & ResourceSource) | TemplateSource)): void {
    if ('uriTemplate' in resource) {
      const { read, complete, ...described } = resource;
      const { uriTemplate, name = uriTemplate } = described;
      this.insert(uriTemplate, () => {
        if (typeof read !== 'function') throw new Error('it needs a "read" function');
        return { listed: { ...described, name }, source: { uriTemplate, read, complete } };
      });
      return;
    }
    this.insert(resource.uri, () => define(resource));
    if ('wrapper' in resource) this.follow(resource.uri, resource.wrapper);
  }

  override remove(key: string): boolean {
    this.releases.get(key)?.();
    this.releases.delete(key);
    return super.remove(key);
  }

  /** Tells subscribers that the content at `uri` has changed. */
  changed(uri: string): void {
    this.updated.emit(uri);
  }

  private follow(uri: string, wrapper: ResourceWrapper): void {
    const listener = (): void => this.changed(uri);
    wrapper.on?.('changed', listener);
    this.releases.set(uri, () => wrapper.off?.('changed', listener));
  }
}

function define(resource: ResourceDescription & { uri: string } & ResourceSource): Resource {
  const [kind, another] = SOURCES.filter((key) => key in resource);
  if (!kind || another) throw new Error(`it needs exactly one of ${SOURCES.map((key) => `"${key}"`).join(', ')}`);
  const { [kind]: given, ...described } = resource as typeof resource & Record<typeof kind, unknown>;
  const source = { [kind]: kind === 'file' ? resolve(given as string) : given } as ResourceSource;
  if ('wrapper' in source && typeof source.wrapper?.getContent !== 'function') {
    throw new Error('its wrapper has no getContent()');
  }
  const metadata = 'wrapper' in source ? source.wrapper.getMetadata?.() : undefined;
  return { listed: { name: resource.uri, ...metadata, ...described }, source };
}
