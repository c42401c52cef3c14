import { messageOf } from '../../core/protocol/errors.ts';
import { UsageError } from '../../daemon/config/config.ts';
import { plain } from './text.ts';

export function reportFailure(error: unknown): void {
  console.error(`ohmcp: ${plain(messageOf(error))}`);
  process.exitCode = error instanceof UsageError ? 2 : 1;
}
