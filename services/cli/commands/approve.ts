import type { Command } from 'commander';
import { CODES, RpcError } from '../../core/protocol/errors.ts';
import { Json } from '../../core/protocol/json.ts';
import { UsageError } from '../../daemon/config/config.ts';
import { jsonOption } from '../admin/options.ts';
import { askDaemon } from '../ask-daemon.ts';
import { ask, canAsk } from '../terminal/ask.ts';
import { paint } from '../terminal/colour.ts';
import { difference, laidOut } from '../terminal/difference.ts';
import { duration, examples, indent, oneLine, printJson } from '../terminal/text.ts';

type Options = { deny?: true; list?: true; json?: true };
type HeldCall = { id: string; agent: string; tool: string; expiresAt: string };
type Change = { server: string; tool: string; before?: object; after: object };

/** A held call or a changed tool. */
interface Waiting {
  id: string;
  shown: string;
  /** Says what came of it. */
  decide(approve: boolean): Promise<string>;
}

export function register(program: Command): void {
  program
    .command('approve')
    .description('decide held calls and changed tools')
    .argument('[id]', "a held call's id, or a changed tool as server.tool; without it, each is shown in turn")
    .option('--deny', 'refuse it')
    .option('--list', 'show what is waiting, and ask nothing')
    .addOption(jsonOption())
    .addHelpText(
      'after',
      examples(
        'ohmcp approve',
        'ohmcp approve 3f9c1b7a20de',
        'ohmcp approve 3f9c1b7a20de --deny',
        'ohmcp approve notes.search',
      ),
    )
    .action(approve);
}

async function approve(id: string | undefined, { deny, list, json }: Options): Promise<void> {
  if (id === undefined && deny) throw new UsageError('Name the call to refuse. `ohmcp approve --list` shows them.');
  const [calls, changes] = await Promise.all([heldCalls(), changedTools()]);
  const waiting = [...calls.map(fromCall), ...changes.map(fromChange)];

  if (id !== undefined) {
    const named = waiting.filter((item) => item.id === id);
    if (!named[0]) throw new Error(`Nothing is waiting under "${id}". It may have been decided, or have timed out.`);
    const outcome = list ? [] : [await named[0].decide(!deny)];
    if (json) printJson(JSON.stringify({ id, approved: !deny && !list }));
    else console.log([...named.map(({ shown }) => shown), ...outcome].join('\n'));
  } else if (json) printJson(Json.object({ approvals: Json.array(calls), changes: Json.array(changes) }).text);
  else if (waiting.length === 0) console.log('Nothing is waiting.');
  else if (list || !canAsk() || !process.stdout.isTTY) console.log(waiting.map(({ shown }) => shown).join('\n\n'));
  else for (const item of waiting) await askAbout(item);
}

async function askAbout({ shown, decide }: Waiting): Promise<void> {
  console.log(shown);
  const answer = (await ask('Approve? [y]es, [n]o, or Enter to leave it waiting:')).toLowerCase();
  const isDecision = ['y', 'yes', 'n', 'no'].includes(answer);
  console.log(`${isDecision ? await decide(answer.startsWith('y')) : 'Left waiting.'}\n`);
}

async function heldCalls(): Promise<Json<HeldCall>[]> {
  return (await askDaemon('ohmcp/approvals.list')).get('approvals')?.items() ?? [];
}

async function changedTools(): Promise<Json<Change>[]> {
  try {
    return (await askDaemon('ohmcp/changes.list')).get('changes')?.items() ?? [];
  } catch (error) {
    // An agent that may approve calls is still not the owner.
    if (error instanceof RpcError && error.code === CODES.denied) return [];
    throw error;
  }
}

function fromCall(call: Json<HeldCall>): Waiting {
  const { id, agent, tool, expiresAt } = call.value;
  const left = duration(Math.max(0, Date.parse(expiresAt) - Date.now()));
  const title = `${paint('yellow', oneLine(id))}  ${oneLine(`${agent} wants to call ${tool} (${left} left)`)}`;
  return {
    id,
    shown: `${title}\n${indent(laidOut(call.get('arguments')?.text ?? '{}'))}`,
    async decide(approved) {
      await askDaemon('ohmcp/approvals.decide', { id, approve: approved });
      return approved ? 'Approved, for this call only.' : 'Refused.';
    },
  };
}

function fromChange(change: Json<Change>): Waiting {
  const { server, tool, before, after } = change.value;
  const id = `${server}.${tool}`;
  const fields = Object.keys({ ...before, ...after }).map((field) => {
    const [old, next] = ['before', 'after'].map((side) => change.get(side)?.get(field)?.text);
    return `${oneLine(field)}:\n${difference(old, next)}`;
  });
  return {
    id,
    shown: `${paint('yellow', oneLine(id))}  ${before ? 'has changed' : 'is new'}\n${indent(fields.join('\n'))}`,
    async decide(approved) {
      if (!approved) return 'It stays held.';
      await askDaemon('ohmcp/changes.accept', { server, tool, after: change.get('after') });
      return 'Accepted.';
    },
  };
}
