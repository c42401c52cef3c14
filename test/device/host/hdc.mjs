// Stands for hdc and its device, and behaves as the real one does: it exits 0 whatever happens, ends lines with CR LF,
// and tells of failure only in its output. The device is the folder HDC_ROOT. HDC_TARGETS lists the connected keys,
// and a command whose first word is HDC_BROKEN fails.
import { spawnSync } from 'node:child_process';
import { appendFileSync, copyFileSync, readFileSync } from 'node:fs';

const { HDC_ROOT: root, HDC_TARGETS: targets, HDC_BROKEN: broken } = process.env;
const [flag, key, ...rest] = process.argv.slice(2);
const words = flag === '-t' ? rest : process.argv.slice(2);
const onDevice = (text) => text.replaceAll(/(?<![\w/])\/(?=data\/|system\/)/g, `${root}/`);

const commands = {
  list: () => targets.split(' ').join('\n') || '[Empty]',
  target: () => 'Mount finish',
  rport: () => 'Forwardport result:OK',
  fport: () => 'Remove forward ruler success',
  file(_direction, from, to) {
    try {
      copyFileSync(onDevice(from), onDevice(to));
      return 'FileTransfer finish, Size:1, File count = 1, time:1ms rate:1.00kB/s';
    } catch {
      return `[Fail]Error opening file: no such file or directory, path:${from}`;
    }
  },
  install(_replace, hap) {
    const signed = readFileSync(hap, 'utf8') === 'signed';
    const outcome = signed
      ? 'install bundle successfully.'
      : 'error: failed to install bundle. error: no signature file.';
    return `[Info]App install path:${hap} msg:${outcome}\nAppMod finish`;
  },
  shell(command) {
    const env = { ...process.env, PATH: `${root}/bin:/usr/bin:/bin` };
    return spawnSync('/bin/sh', ['-c', `exec 2>&1; ${onDevice(command)}`], { env, encoding: 'utf8' }).stdout;
  },
};

function answer() {
  if (flag === '-t' && !targets.split(' ').includes(key))
    return '[Fail]Not match target founded, check connect-key please';
  if (words[0] === broken) return '[Fail][E007100] Operate need running under debug mode';
  return commands[words[0]](...words.slice(1));
}

appendFileSync(`${root}/commands.log`, `${words.join(' ')}\n`);
process.stdout.write(`${answer().trimEnd()}\n`.replaceAll('\n', '\r\n'));
