import { hash } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { Broker } from '../../core/broker.ts';
import type { Agent } from '../../core/guard/agent.ts';
import type { Config } from '../config/config.ts';
import { type Authenticator, tokenOf, unauthenticated } from '../doors/http/authenticator.ts';
import type { Home } from '../home.ts';
import { isLoopback } from '../loopback.ts';
import { assertSafeExposure } from './exposure.ts';
import type { JwtGate } from './jwt.ts';
import { type NonceStore, Nonces } from './nonces.ts';
import { challengeFor } from './resource-metadata.ts';
import { checkSignature, WINDOW_MS } from './signature.ts';

/** The daemon's authenticator. A plain token costs one hash and one look-up, and waits for nothing. */
export class Guard implements Authenticator {
  /** The owner has no entry in the configuration, so its key comes the way its token does. */
  readonly ownerKey = process.env.OHMCP_SIGNING_KEY || undefined;
  sharedNonces: NonceStore | undefined = undefined;
  private config: Pick<Config, 'listen' | 'security'> = {};
  private everyoneSigns = false;
  private jwtGate: Promise<JwtGate> | undefined = undefined;
  private nonces: Nonces | undefined = undefined;

  constructor(
    private readonly broker: Broker,
    private readonly home: Home,
  ) {}

  /** Throws a `UsageError`, and changes nothing, if the configuration is unsafe. Returns what applies it. */
  prepare(config: Config): () => void {
    assertSafeExposure(config);
    return () => {
      if (JSON.stringify(config.security?.jwt) !== JSON.stringify(this.config.security?.jwt)) {
        void this.jwtGate?.then((gate) => gate.close());
        this.jwtGate = undefined;
      }
      this.config = config;
      this.everyoneSigns = config.security?.require_signature ?? false;
    };
  }

  identify(request: IncomingMessage, isCrossOrigin: boolean): Agent | Promise<Agent> {
    const token = tokenOf(request);
    const { agents } = this.broker;
    const isAnonymous = token === undefined && !isCrossOrigin && isFromThisMachine(request);
    const agent = isAnonymous ? agents.named('anonymous') : token && agents.withToken(token);
    return agent || this.identifyStranger(request, token);
  }

  verify({ headers }: IncomingMessage, agent: Agent, body: Buffer): Promise<void> | void {
    const nonce = headers['x-mcp-nonce'];
    const signs = this.everyoneSigns || agent.settings.signingKey || headers['x-agent-signature'] !== undefined;
    if (!signs && nonce === undefined) return;

    const now = Date.now();
    const key = agent.isOwner ? this.ownerKey : agent.settings.signingKey;
    if (signs && !key) throw unauthenticated(this.whyKeyless(agent));
    const sentAt = signs ? checkSignature(headers, body, key as string, now) : now;
    // A signature names no agent, so those who share a key share their nonces.
    const digest = hash('sha256', `${signs ? key : agent.key}\n${nonce}`, 'buffer').toString('base64url', 0, 12);
    const holder = encodeURIComponent(agent.name);
    return (this.sharedNonces ?? this.journal).spend({ digest, holder, sentAt, expiresAt: sentAt + WINDOW_MS }, now);
  }

  get journal(): Nonces {
    this.nonces ??= new Nonces(this.home.path('state', 'nonces'));
    return this.nonces;
  }

  private identifyStranger(request: IncomingMessage, token: string | undefined): Promise<Agent> {
    const { listen, security: { jwt } = {} } = this.config;
    const challenge = jwt && challengeFor(request, listen || {});
    if (!token) throw unauthenticated('A token is needed: send "Authorization: Bearer TOKEN"', challenge);
    if (!challenge || !token.includes('.')) throw unauthenticated('The token is not valid', challenge);
    this.jwtGate ??= import('./jwt.ts').then(({ JwtGate }) => new JwtGate(this.broker, jwt));
    return this.jwtGate.then((gate) => gate.identify(request, token, challenge));
  }

  private whyKeyless({ isOwner, name }: Agent): string {
    const demand = this.everyoneSigns ? 'security.require_signature is on' : 'The request is signed';
    return isOwner
      ? `${demand}, but the owner has no key. Start the daemon with OHMCP_SIGNING_KEY, or use the local socket`
      : `${demand}, but the agent "${name}" has no signingKey`;
  }
}

/** A tunnel or proxy that nobody declared also connects from loopback, but most say whom they speak for. */
function isFromThisMachine({ socket, headers }: IncomingMessage): boolean {
  return isLoopback(socket.remoteAddress ?? '') && !(headers.forwarded ?? headers['x-forwarded-for']);
}
