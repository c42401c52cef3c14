/** Patterns name a server (`amap`, `amap.*`) or things in it (`amap.maps_*`, `amap__maps_*`, `*.read_*`). */
import { glob, type Matcher } from '../support/glob.ts';

export interface Subject {
  readonly server: { readonly name: string; readonly prefix: string };
  readonly name: string;
  readonly alias: string;
}

interface Reading {
  server: Matcher;
  name: Matcher;
}

export class Pattern {
  private readonly whole: Matcher;
  /** Both halves may contain separators themselves, so each place to cut is tried. */
  private readonly readings: Reading[] = [];

  constructor(readonly text: string) {
    this.whole = glob(text);
    for (const { index, 1: separator = '' } of text.matchAll(/(?=(\.|__))/g)) {
      this.readings.push({ server: glob(text.slice(0, index)), name: glob(text.slice(index + separator.length)) });
    }
  }

  /**
   * The reading for granting. Server and name are matched apart, so that `a.*` grants nothing of a server `a.b`,
   * and no server can name a tool into another's grant.
   */
  names({ server, name, alias }: Subject): boolean {
    if (this.text === '*' || this.text === server.name || this.text === alias) return true;
    if (this.readings.length === 0) return server.prefix === '' && this.whole(name);
    return this.readings.some((reading) => isServer(reading, server) && reading.name(name));
  }

  /** The reading for restricting: whatever it could be taken to mean. */
  couldMean(subject: Subject): boolean {
    const { server, name, alias } = subject;
    if (this.names(subject) || [alias, name, `${server.name}.${name}`].some(this.whole)) return true;
    return this.readings.length === 0 && (this.whole(server.name) || this.text === server.prefix);
  }

  /** Whether it could name anything of the server's. */
  concerns(server: Subject['server']): boolean {
    if (this.text === '*' || this.text === server.name || server.prefix === '') return true;
    return this.readings.some((reading) => isServer(reading, server));
  }
}

function isServer(reading: Reading, { name, prefix }: Subject['server']): boolean {
  return reading.server(name) || (prefix !== '' && reading.server(prefix));
}
