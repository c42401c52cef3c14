import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Logger } from '../../core/host.ts';
import { messageOf } from '../../core/protocol/errors.ts';
import { Lexicon } from '../../core/search/lexicon.ts';

export const LEXICON_FILE = 'lexicon.bin';

let loaded: Promise<Lexicon> | undefined;

/** The table beside the bundle, read once for all who search. A system image may leave it out to save space. */
export function loadLexicon(log: Logger): Promise<Lexicon> {
  const file = join(import.meta.dirname, LEXICON_FILE);
  loaded ??= readFile(file)
    .then((bytes) => new Lexicon(bytes))
    .catch((error) => {
      log.warn('Search has no lexicon, and will match only the words themselves', { file, cause: messageOf(error) });
      return new Lexicon();
    });
  return loaded;
}
