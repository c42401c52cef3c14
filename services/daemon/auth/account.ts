/** The owner's sign-in at one server. Without tokens it adds nothing to a request; the OAuth code loads on first use. */
import type { IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import type {
  AuthorizationServerMetadata,
  OAuthClientInformationMixed,
  OAuthTokens,
} from '@modelcontextprotocol/client';
import type { Host } from '../../core/host.ts';
import { StoredDocument } from '../../core/support/document.ts';
import type { OAuthSettings } from '../config/config.ts';
import type { Credentials } from '../upstream/http-endpoint.ts';

/** A token is renewed when this much of its life has gone, so that none expires on the way. */
const RENEWAL_POINT = 0.9;

/** What a sign-in leaves behind. The tokens and the client are good at this one issuer only. */
export interface SignIn {
  issuer: string;
  metadata?: AuthorizationServerMetadata;
  /** A secret that the configuration holds is not copied here. */
  client: OAuthClientInformationMixed;
  resource?: string;
  resourceMetadataUrl?: string;
  /** All that has been asked for so far. */
  scope?: string;
  /** Absent once the issuer has refused to renew them. */
  tokens?: OAuthTokens;
  obtainedAt: number;
}

export class Account implements Credentials {
  settings: OAuthSettings = {};
  /** The `WWW-Authenticate` header of the server's last refusal, which says where to sign in and for what. */
  challenge: string | undefined = undefined;
  signIn: SignIn | undefined = undefined;
  private readonly document: StoredDocument<SignIn>;
  private bearer: OutgoingHttpHeaders | undefined = undefined;
  private renewAt = Infinity;
  private refreshing: Promise<void> | undefined = undefined;

  constructor(
    private readonly host: Host,
    readonly name: string,
    readonly url: string,
  ) {
    // The address is part of the key, so that an entry which is pointed elsewhere takes no token along.
    this.document = new StoredDocument(host.storage, `oauth/${host.sha256(`${name}\n${url}`).slice(0, 16)}`);
    this.adopt(this.document.load());
  }

  headers(): OutgoingHttpHeaders | undefined | Promise<OutgoingHttpHeaders | undefined> {
    if (!this.bearer || this.host.now() < this.renewAt) return this.bearer;
    // If the issuer is down, the old token may do a while longer. A refusal brings on the next attempt.
    const settled = (): OutgoingHttpHeaders | undefined => this.bearer;
    return this.refresh().then(settled, settled);
  }

  async renew({ statusCode, headers }: IncomingMessage, sent: OutgoingHttpHeaders): Promise<boolean> {
    const challenge = headers['www-authenticate'] ?? '';
    const lacksScope = challenge.includes('insufficient_scope');
    if (statusCode === 403 && !lacksScope) return false;
    this.challenge = challenge;
    const isSuperseded = (): boolean => this.bearer !== undefined && this.bearer.authorization !== sent.authorization;
    if (!isSuperseded() && !lacksScope && this.signIn?.tokens?.refresh_token) await this.refresh();
    if (isSuperseded()) return true;
    if (!this.signIn && !challenge.includes('resource_metadata')) return false;
    const why = !this.signIn
      ? 'it needs a sign-in'
      : lacksScope
        ? 'it needs a wider sign-in'
        : 'its sign-in has expired';
    throw new Error(`${why} (HTTP ${statusCode}): run \`ohmcp login ${this.name}\``);
  }

  /** Undefined signs out. */
  save(signIn: SignIn | undefined): void {
    // First in memory: a refresh token that has been rotated exists nowhere else.
    this.adopt(signIn);
    if (signIn) this.document.save(signIn);
    else this.document.remove();
  }

  private adopt(signIn: SignIn | undefined): void {
    const { access_token, refresh_token, expires_in } = signIn?.tokens ?? {};
    this.signIn = signIn;
    this.bearer = access_token ? { authorization: `Bearer ${access_token}` } : undefined;
    this.renewAt =
      signIn && refresh_token && expires_in ? signIn.obtainedAt + expires_in * 1000 * RENEWAL_POINT : Infinity;
  }

  /** One for all who wait, since an issuer may take a second use of a refresh token for theft. */
  private refresh(): Promise<void> {
    this.refreshing ??= this.replaceTokens(this.signIn as SignIn).finally(() => {
      this.refreshing = undefined;
      if (this.host.now() >= this.renewAt) this.renewAt = Infinity;
    });
    return this.refreshing;
  }

  private async replaceTokens(before: SignIn): Promise<void> {
    const { refreshTokens } = await import('./oauth.ts');
    const obtainedAt = this.host.now();
    const tokens = await refreshTokens(before, this.settings);
    if (this.signIn === before) this.save({ ...before, tokens, obtainedAt });
  }
}
