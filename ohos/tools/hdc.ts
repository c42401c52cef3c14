// One device, through hdc. hdc exits 0 whatever happens, so a command counts as done only if its output says so.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Refusal } from './program.ts';

const TIMEOUT_MS = 300_000;

async function hdc(args: string[]): Promise<string> {
  try {
    const { stdout, stderr } = await promisify(execFile)('hdc', args, { timeout: TIMEOUT_MS, maxBuffer: 1 << 26 });
    return (stdout + stderr).replaceAll('\r', '').trim();
  } catch (error) {
    const { code, killed, message } = error as NodeJS.ErrnoException & { killed?: boolean };
    if (code === 'ENOENT')
      throw new Refusal("hdc is not on the PATH. It is in the OpenHarmony SDK's toolchains folder.");
    throw new Refusal(killed ? `hdc did not finish in ${TIMEOUT_MS / 1000} s.` : message);
  }
}

export class Device {
  readonly #key: string;

  private constructor(key: string) {
    this.#key = key;
  }

  /** The device with this key, or the only one. */
  static async find(key?: string): Promise<Device> {
    const listed = await hdc(['list', 'targets']);
    const keys = listed.split('\n').filter((line) => /^[^\s[]\S*$/.test(line));
    const [first, second] = key ? keys.filter((each) => each === key) : keys;
    if (!first) throw new Refusal(`No device ${key ? `${key} ` : ''}is connected. hdc says: ${listed}`);
    if (second) throw new Refusal(`Several devices are connected. Choose one with --target: ${keys.join(', ')}`);
    return new Device(first);
  }

  async shell(command: string): Promise<string> {
    const output = await this.#run(/__status=\d+$/, 'shell', `${command}; echo __status=$?`);
    const [text = '', status] = output.split(/\s*__status=(?=\d+$)/);
    if (status !== '0') throw new Refusal(`The device failed with status ${status}: ${text}`);
    return text;
  }

  async has(path: string): Promise<boolean> {
    return (await this.shell(`[ ! -e ${path} ] || echo present`)) === 'present';
  }

  async send(local: string, remote: string): Promise<void> {
    await this.#run(/^FileTransfer finish/m, 'file', 'send', local, remote);
  }

  async receive(remote: string, local: string): Promise<void> {
    await this.#run(/^FileTransfer finish/m, 'file', 'recv', remote, local);
  }

  async makeSystemWritable(): Promise<void> {
    await this.#run(/^Mount finish/m, 'target', 'mount');
  }

  async install(hap: string): Promise<void> {
    await this.#run(/install bundle successfully/, 'install', '-r', hap);
  }

  /** While `body` runs, this port on the device's loopback leads to the same port on this machine's. */
  async withReversePort<T>(port: string, body: () => Promise<T>): Promise<T> {
    const rule = [`tcp:${port}`, `tcp:${port}`];
    await this.#run(/Forwardport result:OK/, 'rport', ...rule);
    return body().finally(() => hdc(['-t', this.#key, 'fport', 'rm', ...rule]));
  }

  async #run(success: RegExp, ...args: string[]): Promise<string> {
    const output = await hdc(['-t', this.#key, ...args]);
    if (!success.test(output)) throw new Refusal(`hdc ${args[0]} failed: ${output || 'it printed nothing.'}`);
    return output;
  }
}
