// Loaded by every instrumented file, in whichever process runs it. It imports nothing, since a bare engine runs it too.
let file;

/** A process that is killed outright saves nothing, so the figure errs on the low side. */
export function recordInto(folder) {
  if (file || !globalThis.process?.on) return;
  file = `${folder}/${process.pid}-${Math.random()}.json`;
  process.on('exit', saveCounts);
}

export function saveCounts() {
  if (!file) return;
  const { writeFileSync, renameSync } = process.getBuiltinModule('node:fs');
  const counts = Object.values(globalThis.__coverage__ ?? {}).map(({ path, s, f, b }) => ({ path, s, f, b }));
  writeFileSync(`${file}.part`, JSON.stringify(counts));
  renameSync(`${file}.part`, file);
}
