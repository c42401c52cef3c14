import type { Entry } from '../catalogue/entry.ts';
import type { AgentSettings } from '../settings.ts';
import { Pattern, type Subject } from './pattern.ts';
import { Rule } from './rule.ts';

/** The owner administers. `local` may use everything and administer nothing. */
export type Role = 'owner' | 'local' | 'agent';

/** Leave to use one entry, and on what terms. */
export interface Grant {
  readonly entry: Entry;
  readonly needsApproval: boolean;
  readonly rules: readonly Rule[];
}

export interface Judgement {
  readonly verdict: 'allow' | 'ask' | 'deny';
  readonly reason: string;
}

/** What one agent may use. Deny beats ask beats allow, and what nothing grants is denied. */
export class Policy {
  /** Equal for agents that see and may do the same, who can therefore share a view. */
  readonly signature: string;
  private readonly allow: Pattern[];
  private readonly deny: Pattern[];
  private readonly ask: Pattern[];
  private readonly rules: Rule[];

  /** Throws if a rule does not compile. */
  constructor(
    readonly role: Role,
    readonly settings: AgentSettings,
  ) {
    const compile = (patterns: string[] = []): Pattern[] => patterns.map((text) => new Pattern(text));
    this.allow = compile(settings.allow ?? (role === 'agent' ? [] : ['*']));
    this.deny = compile(settings.deny);
    this.ask = compile(settings.ask);
    this.rules = (settings.rules ?? []).map((rule) => new Rule(rule));
    this.signature = role + JSON.stringify({ ...settings, token: '', tokenHash: '', signingKey: '', bundle: '' });
  }

  get patterns(): Pattern[] {
    return [...this.allow, ...this.deny, ...this.ask, ...this.rules.map((rule) => rule.pattern)];
  }

  /** Whether anything of the server's could be granted. */
  reaches(server: Subject['server']): boolean {
    const everything = { server, name: '', alias: '' };
    const shutOut = this.deny.some(
      (pattern) => pattern.names(everything) && pattern.names({ ...everything, name: '\0' }),
    );
    return !shutOut && [...this.allow, ...this.ask].some((pattern) => pattern.concerns(server));
  }

  grant(entry: Entry): Grant | undefined {
    const { verdict } = this.judge(entry);
    if (verdict === 'deny') return undefined;
    const takesArguments = entry.kind === 'tools' || entry.kind === 'prompts';
    const rules = takesArguments ? this.rules.filter((rule) => rule.pattern.couldMean(entry)) : [];
    return { entry, needsApproval: verdict === 'ask', rules };
  }

  judge(entry: Entry): Judgement {
    const readings = entry.kind === 'resources' ? spellingsOf(entry) : [entry];
    const restricts = (pattern: Pattern): boolean => readings.some((subject) => pattern.couldMean(subject));
    const grants = (pattern: Pattern): boolean => readings.every((subject) => pattern.names(subject));

    const denied = this.deny.find(restricts);
    if (denied) return { verdict: 'deny', reason: `deny has "${denied.text}"` };
    const allowed = this.allow.find(grants);
    if (!allowed && !this.ask.some(grants)) return { verdict: 'deny', reason: 'nothing in allow or ask names it' };
    const { requiredPermission, highSecurity } = entry.traits;
    if (requiredPermission && this.role === 'agent' && !this.settings.permissions?.includes(requiredPermission)) {
      return { verdict: 'deny', reason: `it requires the permission "${requiredPermission}"` };
    }
    const asked = this.ask.find(restricts);
    if (asked) return { verdict: 'ask', reason: `ask has "${asked.text}"` };
    if (highSecurity && this.role !== 'owner') return { verdict: 'ask', reason: 'its securityLevel is "high"' };
    return { verdict: 'allow', reason: `allow has "${allowed?.text}"` };
  }
}

/** A caller spells a URI as it likes, so it is also judged as a server may read it: decoded, with `..` resolved. */
function spellingsOf({ server, name }: Subject): Subject[] {
  const decoded = name.replace(/(?:%[0-9a-f]{2})+/gi, (run) => {
    try {
      return decodeURIComponent(run);
    } catch {
      return run;
    }
  });
  const [, origin = '', path = ''] =
    /^([^/?#]*(?:\/\/[^/?#]*)?)([^?#]*)/.exec(decoded.replace(/[\t\r\n]/g, '').trim()) ?? [];
  const segments: string[] = [];
  for (const segment of path.split(/[/\\]/)) {
    if (segment === '..') segments.pop();
    else if (segment !== '.' && segment !== '') segments.push(segment);
  }
  const resolved = [origin.replace(/^[^:]*:/, (scheme) => scheme.toLowerCase()), ...segments].join('/');
  const sameAs = name.startsWith(resolved) && !/\.\./.test(decoded) ? [] : [resolved];
  return [name, ...sameAs].map((uri) => ({ server, name: uri, alias: '' }));
}
