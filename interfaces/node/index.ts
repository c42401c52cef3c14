export { CODES, RpcError } from '../../services/core/protocol/errors.ts';
export type { ToolDefinition } from '../../services/core/protocol/types.ts';
export type { Client, ConnectOptions, ContentBlock, SearchHit, ToolResult } from './connect.ts';
export { connect } from './connect.ts';
export * from './server/index.ts';
export type { Progress, RequestOptions } from './wire.ts';
export type * from './workflows.ts';
