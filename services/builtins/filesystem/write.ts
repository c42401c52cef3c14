import { randomUUID } from 'node:crypto';
import { access, constants, mkdir, open, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';

const PERMISSIONS = 0o777;

export function bytesOf(content: string, encoding: 'utf-8' | 'base64'): Buffer {
  const bytes = Buffer.from(content, encoding);
  // Buffer.from passes over whatever it cannot convert.
  const bare = (text: string): string => (encoding === 'base64' ? text.replace(/[\s=]/g, '') : text);
  if (bare(bytes.toString(encoding)) !== bare(content)) throw new Error(`the content is not valid ${encoding}`);
  return bytes;
}

/** A reader sees the old content or the new, even after a crash. Returns whether the file is new. */
export async function replaceFile(path: string, bytes: Buffer): Promise<boolean> {
  const before = await stat(path).catch(() => undefined);
  if (before && !before.isFile()) throw new Error('it is not a regular file');
  // Renaming asks only for the folder's permission, and would replace a file that is marked read-only.
  if (before) await access(path, constants.W_OK);
  await mkdir(dirname(path), { recursive: true });

  const draft = join(dirname(path), `.ohmcp-${randomUUID()}.tmp`);
  const file = await open(draft, 'wx', before && before.mode & PERMISSIONS);
  try {
    try {
      await file.writeFile(bytes);
      if (before) await file.chmod(before.mode & PERMISSIONS);
      if (before && process.getuid?.() === 0) await file.chown(before.uid, before.gid);
      await file.sync();
    } finally {
      await file.close();
    }
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
  return !before;
}
