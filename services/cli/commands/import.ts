import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { messageOf } from '../../core/protocol/errors.ts';
import { UsageError } from '../../daemon/config/config.ts';
import { Installation } from '../admin/installation.ts';
import { configOption, jsonOption, workspaceOption } from '../admin/options.ts';
import type { Client } from '../clients/client.ts';
import { CLIENT_IDS, CLIENTS, clientNamed } from '../clients/clients.ts';
import { type Connected, connectClient } from '../clients/connect.ts';
import { ImportPlan, type Outcome } from '../clients/import-plan.ts';
import { type Found, readServers } from '../clients/read.ts';
import { describeConnection, describeImport, notesOn } from '../clients/report.ts';
import { installedFiles, openGivenFile, openSource, projectFiles } from '../clients/sources.ts';
import { count, examples, oneLine, printJson, shellWord } from '../terminal/text.ts';

interface Options {
  from?: string;
  workspace?: string;
  connect?: true;
  dryRun?: true;
  config?: string;
  json?: true;
}

export function register(program: Command): void {
  program
    .command('import')
    .description('take over the servers of the clients that are installed')
    .argument('[file]', "one client's file, in place of those that are found")
    .addOption(new Option('--from <client>', "only this client, or the file's").choices(CLIENT_IDS))
    .addOption(workspaceOption("also this project's servers; it stands for ${workspaceFolder}"))
    .addOption(new Option('--connect', 'then point each of those clients at ohmcp').conflicts('dryRun'))
    .option('--dry-run', 'say what would be added; with --json, print it as a configuration')
    .addOption(configOption())
    .addOption(jsonOption())
    .addHelpText(
      'after',
      examples(
        'ohmcp import --connect',
        'ohmcp import --from cursor --workspace .',
        'ohmcp import exported.json --from cherry-studio --dry-run',
      ),
    )
    .action(runImport);
}

async function runImport(file: string | undefined, options: Options): Promise<void> {
  const { from, workspace, connect, dryRun, json } = options;
  const client = from === undefined ? undefined : clientNamed(from);
  const found = file
    ? await readServers(await openGivenFile(file, client, workspace))
    : await findInstalled(client ? [client] : CLIENTS, workspace);
  const ohmcp = await Installation.open(options.config);
  const plan = new ImportPlan(ohmcp, found);
  const sections = describeImport(ohmcp, plan.outcomes);
  const entries = plan.outcomes.map((outcome) => {
    const { found: each, result, server } = outcome;
    const notes = notesOn(ohmcp, outcome);
    return { client: each.source.client.id, name: each.name, result, server, reason: each.skipped?.reason, notes };
  });
  if (!dryRun) await plan.carryOut();
  const connections = connect ? await connectAll(ohmcp, found) : [];

  if (json && dryRun) {
    console.error(sections.join('\n\n'));
    printJson(JSON.stringify({ mcpServers: Object.fromEntries(plan.additions) }, null, 2));
  } else if (json) printJson(JSON.stringify({ config: ohmcp.file.path, entries, connections }));
  else {
    const added = `${dryRun ? 'Would add' : 'Added'} ${count(plan.additions.size, 'server')} to ${ohmcp.file.path}.`;
    const connected = connections.map((each) => describeConnection(clientNamed(each.client), each, each));
    const summary = found.length > 0 ? added : 'No servers were found. Name a file, or use `ohmcp server add`.';
    const next = [...(connect || dryRun ? [] : nextSteps(plan.outcomes)), ...(file || workspace ? [] : projectHint())];
    console.log([...sections, [summary, ...next].map(oneLine).join('\n'), ...connected].join('\n\n'));
  }
}

/** One broken file does not keep the others out. */
async function findInstalled(clients: readonly Client[], workspace: string | undefined): Promise<Found[]> {
  const found: Found[] = [];
  for (const client of clients) {
    for (const path of installedFiles(client, workspace)) {
      try {
        found.push(...(await readServers(await openSource(path, client, workspace))));
      } catch (error) {
        if (!(error instanceof UsageError)) throw error;
        console.error(oneLine(`Skipped ${client.title}. ${error.message}`));
        process.exitCode = 1;
      }
    }
  }
  return found;
}

/** Each client that has servers, once for the user's and once for the project's. */
function connectable(found: Found[]): { client: Client; workspace: string | undefined }[] {
  const live = found.filter(({ entry, source }) => entry && !entry.disabled && source.scope !== 'loose');
  const scopes = live.map(
    ({ source: { client }, project }) => [client.id + project, { client, workspace: project }] as const,
  );
  return [...new Map(scopes).values()];
}

async function connectAll(ohmcp: Installation, found: Found[]): Promise<(Connected & { workspace?: string })[]> {
  const connections = [];
  for (const request of connectable(found)) {
    try {
      connections.push({ ...(await connectClient(ohmcp, request)), workspace: request.workspace });
    } catch (error) {
      console.error(oneLine(`${request.client.title} was not connected. ${messageOf(error)}`));
      process.exitCode = 1;
    }
  }
  return connections;
}

function nextSteps(outcomes: Outcome[]): string[] {
  const connected = new Set(outcomes.flatMap(({ found }) => (found.skipped?.reason === 'self' ? found.source : [])));
  const open = outcomes.filter(({ found, result }) => result !== 'present' || !connected.has(found.source));
  return connectable(open.map(({ found }) => found)).map(
    ({ client, workspace }) =>
      `Next: ohmcp connect ${client.id}${workspace ? ` --workspace ${shellWord(workspace)}` : ''}`,
  );
}

function projectHint(): string[] {
  const isProjectFile = (client: Client, path: string): boolean => existsSync(path) && !client.userFiles.includes(path);
  const hasAny = CLIENTS.some((client) => projectFiles(client, resolve()).some((path) => isProjectFile(client, path)));
  return hasAny ? ['This project has servers of its own. If you trust it: ohmcp import --workspace .'] : [];
}
