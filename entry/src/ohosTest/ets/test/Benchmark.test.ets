// Run by `npm run device -- bench`, which gives the milliseconds of a round as `-s benchmark`.
// The tool is the app's own, on a second session, so a call crosses the service twice and never leaves the device.
import registry from '@ohos.app.ability.abilityDelegatorRegistry';
import { describe, it, Level } from '@ohos/hypium';
import { type CallEcho, measure } from './measure';
import { BUNDLE, connect, parameter, textResult } from './support';

export default function benchmark(): void {
  describe('Benchmark', () => {
    it('measuresCalls', Level.LEVEL4, async () => {
      const provider = await connect();
      const caller = await connect();
      try {
        await provider.registerTool({ name: 'echo', inputSchema: JSON.parse('{"type":"object"}') }, (args) =>
          textResult(`${args.text}`),
        );
        const call: CallEcho = (args) => caller.callTool(`${BUNDLE}.echo`, args);
        const roundMs = Number(parameter('benchmark'));
        await measure(call, 1, roundMs / 2);
        for (const inFlight of [1, 100]) {
          const figures = await measure(call, inFlight, roundMs);
          registry.getAbilityDelegator().printSync(`OHMCP_BENCH ${inFlight} ${JSON.stringify(figures)}`);
        }
      } finally {
        provider.close();
        caller.close();
      }
    });
  });
}
