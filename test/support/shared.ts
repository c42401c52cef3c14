import { existsSync } from 'node:fs';
import { join } from 'node:path';

export const projectRoot = join(import.meta.dirname, '../..');

/** Public reference data that lies beside the checkout in CI. A user's clone has none. */
export const sharedPath = (...parts: string[]): string => join(projectRoot, '../shared', ...parts);
export const hasShared = existsSync(sharedPath('data'));
