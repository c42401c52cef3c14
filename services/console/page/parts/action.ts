import { useState } from 'preact/hooks';
import { ask } from '../daemon.ts';
import { refresh } from '../live.ts';

export interface Action {
  isBusy: boolean;
  error: string | undefined;
  /** The handler of a click that sends the request. */
  sends(method: string, params: object): (event: MouseEvent) => void;
}

/** A request that changes something. The page is brought up to date once it has been answered. */
export function useAction(): Action {
  const [{ isBusy, error }, setState] = useState<{ isBusy: boolean; error?: string }>({ isBusy: false });
  return {
    isBusy,
    error,
    sends: (method, params) => async (event) => {
      // The second half of a double click would land on whatever has moved under the pointer since.
      if (isBusy || event.detail > 1) return;
      setState({ isBusy: true });
      const failure = await ask(method, params).then(
        () => undefined,
        ({ message }) => message,
      );
      setState({ isBusy: false, error: failure });
      refresh();
    },
  };
}
