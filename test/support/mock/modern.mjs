// What revision 2026-07-28 asks of each request. The mock is strict, so that a careless gateway is found out.
export const MODERN = '2026-07-28';
export const PREFIX = 'io.modelcontextprotocol/';

const NAMED_BY = { 'tools/call': 'name', 'prompts/get': 'name', 'resources/read': 'uri' };
const DROPPED = ['initialize', 'ping', 'logging/setLevel', 'resources/subscribe', 'resources/unsubscribe'];

const encode = (value) => (/^[!-~]*$/.test(value) ? value : `=?base64?${Buffer.from(value).toString('base64')}?=`);
const decode = (value) => value?.replace(/^=\?base64\?(.*)\?=$/, (_, data) => Buffer.from(data, 'base64').toString());

export function modernHeaders({ method, params }, version) {
  const name = params?.[NAMED_BY[method]];
  return {
    'mcp-protocol-version': version,
    'mcp-method': method,
    'mcp-name': typeof name === 'string' ? encode(name) : undefined,
  };
}

/** The error with which a modern server turns this request away, if any. */
export function modernRefusal(message, headers) {
  const meta = message.params?._meta ?? {};
  const requested = meta[`${PREFIX}protocolVersion`];
  if (!requested || !meta[`${PREFIX}clientCapabilities`]) return { code: -32602, message: 'Required _meta is missing' };
  for (const [name, value] of Object.entries(headers ? modernHeaders(message, requested) : {})) {
    if (decode(headers[name]) !== decode(value)) return { code: -32020, message: `${name} differs from the body` };
  }
  if (requested !== MODERN) {
    return { code: -32022, message: 'Unsupported protocol version', data: { supported: [MODERN], requested } };
  }
  return DROPPED.includes(message.method) ? { code: -32601, message: 'Method not found' } : undefined;
}

export const statusOf = (error) => ({ [-32601]: 404, [-32020]: 400, [-32021]: 400, [-32022]: 400 })[error?.code] ?? 200;
