// An authorization server that checks PKCE and rotates refresh tokens, and a mock MCP server that wants its tokens.
import { hash, randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { listenOnLoopback } from '../support/http.ts';
import { mockServer } from '../support/mock.ts';

export async function protectedServer(script = {}) {
  const issuer = { refreshes: 0, expiresIn: 3600, access: undefined, refresh: undefined, isDown: false, metadata: {} };
  const grant = () => {
    Object.assign(issuer, { access: `access-${randomUUID()}`, refresh: `refresh-${randomUUID()}` });
    const { access, refresh, expiresIn } = issuer;
    return { access_token: access, refresh_token: refresh, token_type: 'Bearer', expires_in: expiresIn };
  };
  const answers = {
    '/.well-known/oauth-authorization-server': () => ({
      issuer: origin,
      authorization_endpoint: `${origin}/authorize`,
      token_endpoint: `${origin}/token`,
      registration_endpoint: `${origin}/register`,
      response_types_supported: ['code'],
      code_challenge_methods_supported: ['S256'],
      ...issuer.metadata,
    }),
    '/resource': () => ({ resource: mock.url, authorization_servers: [origin] }),
    '/register': (body) => ({ ...JSON.parse(body), client_id: 'registered' }),
    '/token'(body) {
      const form = new URLSearchParams(body);
      const isRefresh = form.get('grant_type') === 'refresh_token';
      if (isRefresh) issuer.refreshes++;
      const isGood = isRefresh
        ? form.get('refresh_token') === issuer.refresh
        : hash('sha256', form.get('code_verifier'), 'base64url') === form.get('code');
      return isGood && form.get('resource') === mock.url ? grant() : { error: 'invalid_grant' };
    },
  };
  const origin = await listenOnLoopback(
    createServer(async (request, response) => {
      const { pathname, searchParams: query } = new URL(request.url, origin);
      if (issuer.isDown) return response.writeHead(503).end();
      if (pathname === '/authorize') {
        const back = new URLSearchParams({ state: query.get('state'), code: query.get('code_challenge') });
        return response.writeHead(302, { location: `${query.get('redirect_uri')}?${back}` }).end();
      }
      const answer = answers[pathname]?.(await text(request)) ?? { error: 'not_found' };
      response.writeHead(answer.error ? 400 : 200).end(JSON.stringify(answer));
    }),
  );
  const challenge = { 'www-authenticate': `Bearer resource_metadata="${origin}/resource"` };
  const intercept = ({ headers }, response) =>
    headers.authorization !== `Bearer ${issuer.access}` && response.writeHead(401, challenge).end();
  const mock = await mockServer({ transport: 'http', ...script, intercept });
  return { issuer, mock };
}
