// A wrong Node binary would show only on the device, as a service that init restarts for ever. So it is checked here.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { Refusal } from './program.ts';

const ELF_64_LITTLE_ENDIAN = Buffer.from('\x7fELF\x02\x01');
const MACHINE_OFFSET = 18;
const AARCH64 = 183;

function faultOf(bytes: Buffer): string | undefined {
  if (bytes.length < 64 || !bytes.subarray(0, 6).equals(ELF_64_LITTLE_ENDIAN)) return 'is not a 64-bit ELF program';
  if (bytes.readUInt16LE(MACHINE_OFFSET) !== AARCH64) return 'is not built for arm64';
  // OpenHarmony's C runtime brands every program with this section. A build for Linux lacks it, even on musl.
  if (!bytes.includes('.note.ohos.ident')) return 'is not built for OpenHarmony';
  if (!bytes.includes('NODE_OPTIONS')) return 'is not Node.js';
  return undefined;
}

export function checkNodeBinary(path: string): void {
  const fault = existsSync(path) && statSync(path).isFile() ? faultOf(readFileSync(path)) : 'is not a file';
  if (fault) throw new Refusal(`${path} ${fault}. docs/openharmony.md says how to build Node.js for a device.`);
}
