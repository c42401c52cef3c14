/** Sends a request on to the daemon that has its state: the agent's home, or the maker of its session or parked call. */

import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { type Duplex, finished, pipeline } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Agent } from '../../core/guard/agent.ts';
import { LIMITS } from '../../core/limits.ts';
import { ignore } from '../../core/support/waiting.ts';
import type { HttpDoor, Relay } from '../doors/http/door.ts';
import { HttpRefusal, sendEmpty } from '../doors/http/respond.ts';
import type { Visit } from '../doors/http/visit.ts';
import { clientFrameOf } from '../io/body.ts';
import { type Homes, holdsState } from './homes.ts';
import type { Members } from './members.ts';
import { callPeer, type PeerAnswer, type PeerCall, PROBE_PATH, RELAYED_TO } from './peer.ts';

/** With a store, every id that a daemon makes begins with its own. */
const MAKER = /^(d[0-9a-f]{12})-/;
const DRAIN_POLL_MS = 10;
const HOP_BY_HOP = new Set(['connection', 'keep-alive', 'transfer-encoding', 'expect', 'upgrade']);

export class PeerRelay implements Relay {
  /** The calls that were passed on and are still being answered. */
  private readonly open = new Set<ServerResponse>();

  constructor(
    private readonly door: HttpDoor,
    private readonly members: Members,
    private readonly homes: Homes,
    private readonly self: string,
  ) {
    door.route('GET', PROBE_PATH, {
      access: 'public',
      handle: ({ request, response }) => sendEmpty(response, request.headers[RELAYED_TO] === self ? 204 : 421),
    });
  }

  async request(visit: Visit): Promise<boolean> {
    const { request, response, agent, body } = visit;
    const answer = await this.send(request, agent, () => makerOf(visit), {
      method: request.method ?? 'GET',
      path: request.url ?? '/',
      headers: endToEnd(request.headers),
      body,
      connected: (relayed) => {
        if (request.method === 'POST' && request.headers['mcp-method'] !== 'subscriptions/listen')
          this.open.add(response);
        finished(response, (wasCutShort) => {
          this.open.delete(response);
          if (wasCutShort) relayed.destroy();
        });
      },
    });
    if (!answer) return false;
    const kept = endToEnd(answer.response.headers);
    response.writeHead(answer.response.statusCode ?? 502, kept);
    if (!kept['content-length']) response.flushHeaders();
    answer.response.on('error', () => response.destroy()).pipe(response);
    return true;
  }

  async upgrade(request: IncomingMessage, agent: Agent, socket: Duplex, head: Buffer): Promise<boolean> {
    const call = { method: 'GET', path: request.url ?? '/', headers: request.headers };
    const answer = await this.send(request, agent, () => undefined, call);
    if (!answer) return false;
    const { response, upgraded } = answer;
    const lines = Object.entries(response.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    socket.write(`HTTP/1.1 ${response.statusCode} ${response.statusMessage}\r\n${lines.join('')}\r\n`);
    upgraded?.socket.write(head);
    if (upgraded) pipeline(socket, upgraded.socket, ignore);
    socket.write(upgraded?.head ?? '');
    pipeline(upgraded?.socket ?? response, socket, ignore);
    return true;
  }

  /** No session here knows of the calls that were passed on, so a daemon that stops must wait for them apart. */
  async drain(): Promise<void> {
    const deadline = Date.now() + LIMITS.drainMs;
    while (this.open.size > 0 && Date.now() < deadline) await sleep(DRAIN_POLL_MS);
  }

  /** Undefined if the request is this daemon's to answer. State that died with its daemon is then unknown here. */
  private async send(
    request: IncomingMessage,
    agent: Agent,
    maker: () => string | undefined,
    call: PeerCall,
  ): Promise<PeerAnswer | undefined> {
    const relayedTo = request.headers[RELAYED_TO];
    if (relayedTo !== undefined && relayedTo !== this.self)
      throw new HttpRefusal('misdirected', 'That daemon has gone');
    if (relayedTo !== undefined) return undefined;

    const needsHome = this.door.stateless.of(agent).view.servers.some(holdsState);
    for (let tries = 0; tries < 2; tries++) {
      // Without the store an agent with no known home is served here, and only its calls that need one are refused.
      const home = needsHome ? await this.homes.of(agent).catch(() => undefined) : undefined;
      const daemon = home ?? maker();
      if (daemon === undefined || daemon === this.self) return undefined;
      const address = await this.members.addressOf(daemon);
      const answer = await callPeer(address, daemon, call).catch(() => {
        throw new HttpRefusal('outcome-unknown', 'The daemon that had this request has failed. The call may have run');
      });
      if (answer) return answer;
      if (!(await this.members.bury(daemon).catch(() => false)) && this.members.hasStore) {
        const why = `The daemon with this client's state cannot be reached at ${address || 'any address'}`;
        throw new HttpRefusal('unavailable', `${why}. The call did not run. If this lasts, set its listen.peerUrl`);
      }
      if (!home || !this.members.hasStore) break;
      this.homes.forget(agent);
    }
    return undefined;
  }
}

function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.has(name)));
}

function makerOf({ request, query, body }: Visit): string | undefined {
  const frame = body.includes('requestState') ? clientFrameOf(body) : undefined;
  const state = frame?.kind === 'request' ? frame.params.value.requestState : undefined;
  const id = request.headers['mcp-session-id'] ?? (query ? new URLSearchParams(query).get('sessionId') : undefined);
  return (MAKER.exec(String(state)) ?? MAKER.exec(String(id)))?.[1];
}
