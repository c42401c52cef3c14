/** Bearer JWTs from the owner's identity provider. One claim names an agent, whose grant then holds as for any token. */
import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { createRemoteJWKSet, customFetch, errors, type JWTPayload, type JWTVerifyGetKey, jwtVerify } from 'jose';
import { LRUCache } from 'lru-cache';
import type { Broker } from '../../core/broker.ts';
import type { Agent } from '../../core/guard/agent.ts';
import { RESERVED_NAMES } from '../../core/guard/issued.ts';
import { messageOf } from '../../core/protocol/errors.ts';
import type { JwtSettings } from '../config/config.ts';
import { unauthenticated } from '../doors/http/authenticator.ts';
import { HttpRefusal } from '../doors/http/respond.ts';
import { webFetch } from './web-fetch.ts';

const CLOCK_TOLERANCE_S = 5;
/** A checked token is trusted this long at most, so that a key which the provider withdraws stops working. */
const TRUST_MS = 60_000;
/** Anyone can send a token, and must not be able to make us press a provider that is down. */
const OUTAGE_MS = 2000;
/** What jose throws, beside the network's errors, when it is the provider that is at fault. */
const PROVIDER_FAULTS = [errors.JOSEError.code, errors.JWKSInvalid.code];

type Claims = JWTPayload & { exp: number };

export class JwtGate {
  private readonly checked = new LRUCache<string, Claims>({ max: 1000, ttl: TRUST_MS });
  /** A WebSocket shows its token once, so it lasts only as long as that token does. */
  private readonly upgraded = new Set<Socket>();
  private keys: Promise<JWTVerifyGetKey> | undefined = undefined;
  private downUntil = 0;

  constructor(
    private readonly broker: Broker,
    private readonly settings: JwtSettings,
  ) {}

  async identify(request: IncomingMessage, token: string, challenge: string): Promise<Agent> {
    const known = this.checked.get(token);
    const claims = known && remainingMs(known) > 0 ? known : await this.check(token, challenge);
    const agent = this.agentOf(claims);
    if (!agent) {
      const headers = { 'www-authenticate': `${challenge}, error="insufficient_scope"` };
      throw new HttpRefusal('denied', `The token's "${this.settings.agentClaim ?? 'sub'}" names no agent`, headers);
    }
    if (request.headers.upgrade) this.endWith(claims, request.socket);
    return agent;
  }

  close(): void {
    for (const socket of this.upgraded) socket.destroy();
  }

  private async check(token: string, challenge: string): Promise<Claims> {
    const { issuer, audience } = this.settings;
    const terms = { issuer, audience, requiredClaims: ['exp'], clockTolerance: CLOCK_TOLERANCE_S };
    try {
      const { payload } = await jwtVerify<Claims>(token, this.keyFor.bind(this), terms);
      this.checked.set(token, payload);
      return payload;
    } catch (error) {
      if (error instanceof HttpRefusal) throw error;
      throw unauthenticated(`The token is not valid: ${messageOf(error)}`, `${challenge}, error="invalid_token"`);
    }
  }

  /** A key set holds public keys only, so no token can choose `none` or a shared secret as its algorithm. */
  private async keyFor(...token: Parameters<JWTVerifyGetKey>): Promise<Awaited<ReturnType<JWTVerifyGetKey>>> {
    const { host } = this.broker;
    if (host.monotonic() < this.downUntil) throw outage();
    try {
      this.keys ??= locateKeys(this.settings);
      return await (await this.keys)(...token);
    } catch (error) {
      if (error instanceof errors.JOSEError && !PROVIDER_FAULTS.includes(error.code)) throw error;
      host.log.warn(outage().message, { cause: messageOf(error) });
      this.downUntil = host.monotonic() + OUTAGE_MS;
      this.keys = undefined;
      throw outage();
    }
  }

  /** A list, such as `groups`, names the first agent that it can. No provider can name the owner. */
  private agentOf(claims: Claims): Agent | undefined {
    const { agentClaim = 'sub', agents: table } = this.settings;
    const values = [claims[agentClaim]].flat().filter((value) => typeof value === 'string');
    const names = table
      ? values.flatMap((value) => (Object.hasOwn(table, value) ? (table[value] as string) : []))
      : values.filter((value) => !RESERVED_NAMES.includes(value));
    return names.map((name) => this.broker.agents.named(name)).find((agent) => agent && !agent.isOwner);
  }

  private endWith(claims: Claims, socket: Socket): void {
    if (socket.destroyed || this.upgraded.has(socket)) return;
    const cancel = this.broker.host.after(remainingMs(claims), () => socket.destroy());
    this.upgraded.add(socket);
    socket.once('close', () => {
      cancel();
      this.upgraded.delete(socket);
    });
  }
}

function outage(): HttpRefusal {
  const wait = { 'retry-after': `${OUTAGE_MS / 1000}` };
  return new HttpRefusal('unavailable', "The identity provider's keys cannot be had", wait);
}

function remainingMs({ exp }: Claims): number {
  return (exp + CLOCK_TOLERANCE_S) * 1000 - Date.now();
}

async function locateKeys({ issuer, jwksUrl }: JwtSettings): Promise<JWTVerifyGetKey> {
  return createRemoteJWKSet(new URL(jwksUrl ?? (await discoverJwksUrl(issuer))), { [customFetch]: webFetch });
}

/** OpenID Connect discovery, then RFC 8414. */
async function discoverJwksUrl(issuer: string): Promise<string> {
  const { origin, pathname } = new URL(issuer);
  const path = pathname.replace(/\/$/, '');
  for (const place of [`${path}/.well-known/openid-configuration`, `/.well-known/oauth-authorization-server${path}`]) {
    const response = await webFetch(origin + place);
    const metadata = (response.ok ? await response.json() : {}) as { issuer?: string; jwks_uri?: string };
    if (metadata.issuer === issuer && metadata.jwks_uri) return metadata.jwks_uri;
  }
  throw new Error(`${issuer} publishes no "jwks_uri" under exactly that issuer. Set security.jwt.jwksUrl`);
}
