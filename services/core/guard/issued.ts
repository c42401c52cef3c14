import type { Host } from '../host.ts';
import { invalidParams } from '../protocol/errors.ts';
import type { AgentSettings } from '../settings.ts';
import { StoredDocument } from '../support/document.ts';

export const RESERVED_NAMES: readonly string[] = ['owner', 'local', 'anonymous'];

/** The agents that `ohmcp agent add` made. Only the hash of a token is kept. */
export class IssuedAgents {
  private readonly document: StoredDocument<[string, AgentSettings][]>;
  byName = new Map<string, AgentSettings>();

  constructor(private readonly host: Host) {
    this.document = new StoredDocument(host.storage, 'agents');
    this.load();
  }

  load(): void {
    this.byName = new Map(this.document.load());
  }

  /** Returns the token, for the only time. */
  add(name: string, grant: AgentSettings): string {
    if (!/^[\p{L}\p{N}][\p{L}\p{N}._-]{0,63}$/u.test(name)) {
      throw invalidParams('An agent\'s name is up to 64 letters, digits, ".", "_" and "-"');
    }
    if (RESERVED_NAMES.includes(name)) throw invalidParams(`The name "${name}" is reserved`);
    if (this.byName.has(name))
      throw invalidParams(`The agent "${name}" exists. Remove it first to give it a new token`);
    const token = `ohmcp_${this.host.randomId()}`;
    const settings = { ...grant, token: undefined, tokenHash: this.host.sha256(token) };
    this.document.save([...this.byName, [name, settings]]);
    this.byName.set(name, settings);
    return token;
  }

  remove(name: string): boolean {
    if (!this.byName.has(name)) return false;
    this.document.save([...this.byName].filter(([other]) => other !== name));
    return this.byName.delete(name);
  }
}
