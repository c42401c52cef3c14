export type {
  Answer,
  CallerIdentity,
  Completer,
  Context,
  Message,
  MethodHandler,
  Middleware,
  SamplingRequest,
  SamplingResult,
  ServerRequest,
  SessionState,
} from './context.ts';
export { type LoadedServer, type LoadOptions, loadServer, type SaveOptions, saveServer } from './directory/index.ts';
export type { Connection, Peer, Running, ServerOptions, StartOptions, Transport } from './options.ts';
export type { PromptArgument, PromptDescription, PromptHandler } from './prompts.ts';
export type { ResourceContent, ResourceDescription, ResourceWrapper } from './resources.ts';
export type { JsonSchema, Schema, StandardSchema } from './schema.ts';
export { createServer, type Server } from './server.ts';
export type { ToolDescription, ToolHandler } from './tools.ts';
