import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../support/cleanup.ts';
import { startDaemon } from '../support/daemon.ts';
import { mockServer } from '../support/mock.ts';
import { from, resume, run, statuses, workflowTools } from './setup.ts';

const SEED = Number(process.env.OHMCP_TEST_SEED ?? 8);
const TOOLS = ['write', 'echo', 'write', 'write'];
/** The header, a start and an end for each write, and an end for each read. */
const LINES = 1 + TOOLS.length + TOOLS.filter((tool) => tool === 'write').length;
const [edges] = fc.sample(fc.tuple(...TOOLS.map((_, index) => fc.subarray([...Array(index).keys()]))), {
  seed: SEED,
  numRuns: 1,
});

function workflow(id) {
  const steps = TOOLS.map((tool, index) => {
    const inputs = edges[index].map((other) => from(`s${other}`, '/content/0/text/tag'));
    return { id: `s${index}`, tool: `m.${tool}`, arguments: { tag: `${id} s${index}`, inputs } };
  });
  return { id, steps };
}

test.each(['before', 'during', 'after'])(
  'killed %s each line of the journal, a run repeats no write and loses none',
  async (when) => {
    const mock = await mockServer({ transport: 'http', json: true, tools: workflowTools });
    const home = temporaryFolder();
    const arm = (orders) => writeFileSync(join(home, 'kill'), JSON.stringify(orders));
    const preload = JSON.stringify(join(import.meta.dirname, 'kill-switch.cjs'));
    const env = { NODE_OPTIONS: `--require ${preload}`, KILL_SWITCH: join(home, 'kill') };
    const start = () => startDaemon({ mcpServers: { m: mock.config } }, { home, env });
    let daemon = await start();
    let unknowns = 0;

    for (let line = 0; line < LINES; line++) {
      const { id, steps } = workflow(`line ${line}`);
      const writes = steps.filter(({ tool }) => tool === 'm.write');
      const sent = ({ arguments: { tag } }) =>
        mock.received('tools/call').filter(({ params }) => params.arguments.tag === tag).length;
      arm({ line, when });
      await expect(run(await daemon.connect('rpc'), { id, steps })).rejects.toThrow();
      expect(await daemon.exited).toBe('SIGKILL');
      arm({});
      daemon = await start();

      // As a client would: it sends the run again, resumes it, and looks up what became of each unknown write.
      const client = await daemon.connect('rpc');
      await run(client, { id, steps });
      const resumed = statuses(await resume(client, { id }));
      for (const write of writes) {
        const expected = { completed: [1], unknown: [0, 1], skipped: [0] }[resumed[write.id]];
        expect(expected, `${id}, ${write.id}`).toContain(sent(write));
      }
      const unknown = writes.filter(({ id }) => resumed[id] === 'unknown');
      unknowns += unknown.length;
      if (unknown.length === 0) expect(new Set(Object.values(resumed))).toEqual(new Set(['completed']));

      const [retry, skip] = [0, 1].map((times) => unknown.filter((write) => sent(write) === times).map(({ id }) => id));
      const decided = await resume(client, { id, retry, skip });
      for (const write of writes) {
        const { status, reason } = decided.steps[write.id];
        // Only a write that needs the lost result of another may be left undone, and it says so.
        if (reason) expect([skip.length > 0, sent(write)]).toEqual([true, 0]);
        else expect([status, sent(write)]).toEqual([skip.includes(write.id) ? 'skipped' : 'completed', 1]);
      }
    }
    expect(unknowns).toBeGreaterThan(0);
  },
  120_000,
);
