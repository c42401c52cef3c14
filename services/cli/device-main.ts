/** The daemon as init starts it on a device: one file, and no command line. */
import { messageOf } from '../core/protocol/errors.ts';
import { UsageError } from '../daemon/config/config.ts';
import { Home } from '../daemon/home.ts';
import { createLogger } from '../daemon/log.ts';
import { Secrets } from '../daemon/secrets.ts';
import { runDaemon } from './run-daemon.ts';

Home.locate()
  .then((home) => runDaemon({ home }))
  .catch((error) => {
    createLogger(new Secrets()).error('ohmcp could not start', { cause: messageOf(error) });
    process.exit(error instanceof UsageError ? 2 : 1);
  });
