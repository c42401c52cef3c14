/** The two conversations with an authorization server, a sign-in and a refresh, on the official SDK's OAuth code. */
import { randomUUID } from 'node:crypto';
import {
  auth,
  computeScopeUnion,
  extractWWWAuthenticateParams,
  type OAuthClientInformationMixed,
  type OAuthClientMetadata,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  OAuthError,
  type OAuthTokens,
  refreshAuthorization,
} from '@modelcontextprotocol/client';
import { TransportError } from '../../core/providers/provider.ts';
import type { OAuthSettings } from '../config/config.ts';
import { isLoopback } from '../loopback.ts';
import type { Account, SignIn } from './account.ts';
import { isPrivateRoute } from './exposure.ts';
import { webFetch } from './web-fetch.ts';

/** The refusals after which only a new sign-in helps. */
const FINAL = ['invalid_grant', 'invalid_client', 'unauthorized_client', 'invalid_scope', 'unsupported_grant_type'];

/** Undefined if the issuer will never renew these tokens. Throws if it might later. */
export async function refreshTokens(signIn: SignIn, settings: OAuthSettings): Promise<OAuthTokens | undefined> {
  const { issuer, metadata, client, resource, tokens } = signIn;
  const secret = client.client_id === settings.clientId ? settings.clientSecret : client.client_secret;
  try {
    return await refreshAuthorization(issuer, {
      metadata,
      resource,
      clientInformation: { ...client, client_secret: secret },
      refreshToken: tokens?.refresh_token as string,
      fetchFn: webFetch,
    });
  } catch (error) {
    if (error instanceof OAuthError && FINAL.includes(error.code)) return undefined;
    // An agent reads this, and the issuer's own words could quote a token.
    throw new Error(`${issuer} did not renew its token${error instanceof TransportError ? `: ${error.message}` : ''}`);
  }
}

/** One authorization code flow with PKCE. It keeps all to itself until it has tokens, so a failure loses nothing. */
export class Login implements OAuthClientProvider {
  readonly clientMetadata: OAuthClientMetadata;
  readonly clientMetadataUrl: string | undefined;
  private readonly expectedState = randomUUID();
  private readonly draft: Partial<SignIn> = {};
  private discovery: OAuthDiscoveryState | undefined = undefined;
  private page: URL | undefined = undefined;
  private verifier = '';

  constructor(
    private readonly account: Account,
    readonly redirectUrl: string,
  ) {
    const { clientId, clientMetadataUrl } = account.settings;
    this.clientMetadataUrl = clientMetadataUrl;
    this.clientMetadata = {
      client_name: 'ohmcp',
      redirect_uris: [redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
    };
    // A client that is not configured registers anew each time, since its redirect address has a new port.
    if (clientId) this.draft.client = { client_id: clientId };
  }

  /** Finds the issuer, and returns its page for the owner to open. */
  async begin(): Promise<URL> {
    const { url, challenge = '', signIn, settings } = this.account;
    if (!isPrivateRoute(new URL(url)))
      throw new Error('its "url" must begin with https://, or tokens would travel in the clear');
    const demanded = extractWWWAuthenticateParams(new Response(null, { headers: { 'www-authenticate': challenge } }));
    const known = demanded.resourceMetadataUrl?.href ?? signIn?.resourceMetadataUrl;
    const scope = computeScopeUnion(settings.scopes?.join(' '), signIn?.scope, demanded.scope);
    this.draft.resourceMetadataUrl = known;
    await auth(this, {
      serverUrl: url,
      scope,
      resourceMetadataUrl: known ? new URL(known) : undefined,
      fetchFn: this.fetch,
    });

    const page = this.page as URL;
    if (!isPrivateRoute(page)) throw new Error('its sign-in page is not an https:// address');
    if (settings.clientId && signIn?.client.client_id === settings.clientId && signIn.issuer !== this.draft.issuer) {
      const moved = `it now names the issuer ${this.draft.issuer}, but oauth.clientId was used at ${signIn.issuer}`;
      throw new Error(`${moved}. If you expect that, sign out first with --logout`);
    }
    this.draft.scope = page.searchParams.get('scope') ?? undefined;
    return page;
  }

  /** `answer` is the query that the browser came back with. */
  async finish(answer: URLSearchParams): Promise<void> {
    if (answer.get('state') !== this.expectedState) throw new Error('the answer belongs to another sign-in');
    const authorizationCode = answer.get('code');
    if (!authorizationCode) throw new Error(`the issuer answered "${answer.get('error') ?? 'nothing'}"`);
    const iss = answer.get('iss') ?? undefined;
    await auth(this, { serverUrl: this.account.url, authorizationCode, iss, fetchFn: this.fetch });
  }

  /** The server chooses these addresses, and one that is elsewhere has no business with this machine's ports. */
  private readonly fetch = async (address: string | URL, init?: RequestInit): Promise<Response> => {
    const { hostname, origin } = new URL(address);
    if (!isLoopback(hostname) || isLoopback(new URL(this.account.url).hostname)) return webFetch(address, init);
    throw new Error(`it points at ${origin}, on this machine`);
  };

  state(): string {
    return this.expectedState;
  }

  clientInformation(): OAuthClientInformationMixed | undefined {
    const { client, issuer } = this.draft;
    return client && { client_secret: this.account.settings.clientSecret, ...client, ...{ issuer } };
  }

  saveClientInformation(client: OAuthClientInformationMixed): void {
    this.draft.client = client;
  }

  saveAuthorizationServerUrl(issuer: string): void {
    this.draft.issuer = issuer;
  }

  saveResourceUrl(resource: string): void {
    this.draft.resource = resource;
  }

  discoveryState(): OAuthDiscoveryState | undefined {
    return this.discovery;
  }

  saveDiscoveryState(discovery: OAuthDiscoveryState): void {
    this.discovery = discovery;
  }

  codeVerifier(): string {
    return this.verifier;
  }

  saveCodeVerifier(verifier: string): void {
    this.verifier = verifier;
  }

  redirectToAuthorization(page: URL): void {
    this.page = page;
  }

  /** None, so that the SDK starts a sign-in and not a refresh. */
  tokens(): undefined {
    return undefined;
  }

  saveTokens(tokens: OAuthTokens): void {
    const metadata = this.discovery?.authorizationServerMetadata;
    this.account.save({ ...(this.draft as SignIn), metadata, tokens, obtainedAt: Date.now() });
  }
}
