/** Keeps a collection equal to what is in the roots. It follows no link, so it cannot be led out of them. */
import { type FSWatcher, watch } from 'node:fs';
import { lstat, readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Grant } from '../grant.ts';
import type { Collection } from './collection.ts';

const TEXT_FILE = /\.(?:md|markdown|mdx|txt|text|rst|adoc|org)$|[\\/]readme$/i;
const PASSED_OVER = /^(?:\.|node_modules$)/;
/** An editor's save is several events. */
const SETTLE_MS = 20;
/** For the changes that no event tells of: on network drives, or once the system has no more watches to give. */
const SWEEP_MS = 5 * 60_000;

interface Folder {
  readonly children: Set<string>;
  watcher: FSWatcher | undefined;
}

export class Follower {
  /** Present until every change that has been seen is indexed. */
  catchingUp: Promise<void> | undefined = undefined;
  private readonly folders = new Map<string, Folder>();
  private readonly changed = new Set<string>();
  private queue: Promise<void> = Promise.resolve();

  constructor(
    private readonly grant: Grant,
    private readonly collection: Collection,
    private readonly signal: AbortSignal,
  ) {}

  start(): void {
    const { roots } = this.grant;
    // Only a root's parent can tell that the root was replaced.
    const parents = roots.map((root) =>
      watchFolder(dirname(root), (name) => name === basename(root) && this.note(root)),
    );
    const sweeper = setInterval(() => this.enqueue(() => this.refreshAll(roots, false)), SWEEP_MS).unref();
    this.signal.addEventListener('abort', () => {
      clearInterval(sweeper);
      for (const watcher of parents) watcher?.close();
      for (const { watcher } of this.folders.values()) watcher?.close();
    });
    for (const root of roots) this.note(root);
  }

  private note(path: string): void {
    const isScheduled = this.changed.size > 0;
    this.changed.add(path);
    if (isScheduled) return;
    const done: Promise<void> = this.enqueue(async () => {
      await sleep(SETTLE_MS);
      const paths = [...this.changed];
      this.changed.clear();
      await this.refreshAll(paths, true);
      if (this.catchingUp === done) this.catchingUp = undefined;
    });
    this.catchingUp = done;
  }

  private enqueue(work: () => Promise<void>): Promise<void> {
    this.queue = this.queue.then(work);
    return this.queue;
  }

  /** `haveChanged` is for paths that an event named: two quick saves can leave the same size and time. */
  private async refreshAll(paths: Iterable<string>, haveChanged: boolean): Promise<void> {
    for (const path of paths) {
      if (this.signal.aborted) return;
      await this.refresh(path, haveChanged).catch(({ code, message }: NodeJS.ErrnoException) => {
        if (code !== 'ENOENT') this.collection.skipped.set(this.collection.nameOf(path), code ?? message);
      });
    }
  }

  private async refresh(path: string, hasChanged: boolean): Promise<void> {
    const parent = this.folders.get(dirname(path));
    const isRoot = this.grant.roots.includes(path);
    const isWanted = (isRoot || (parent && !PASSED_OVER.test(basename(path)))) && !this.grant.isOffLimits(path);
    const stats = isWanted ? await lstat(path).catch(() => undefined) : undefined;
    if (stats?.isDirectory()) {
      parent?.children.add(path);
      await this.collection.drop(path);
      await this.scan(path);
    } else if (stats?.isFile() && TEXT_FILE.test(path)) {
      if (this.folders.has(path)) await this.forget(path);
      parent?.children.add(path);
      await this.collection.update(path, stats, hasChanged);
    } else {
      await this.forget(path);
    }
  }

  private async scan(path: string): Promise<void> {
    this.signal.throwIfAborted();
    const folder = this.folders.get(path) ?? { children: new Set<string>(), watcher: undefined };
    this.folders.set(path, folder);
    // It may be a new folder under the old name.
    folder.watcher?.close();
    folder.watcher = watchFolder(path, (name) => this.note(join(path, name)));
    const present = (await readdir(path)).map((name) => join(path, name));
    await this.refreshAll(new Set([...folder.children, ...present]), false);
  }

  private async forget(path: string): Promise<void> {
    const folder = this.folders.get(path);
    folder?.watcher?.close();
    this.folders.delete(path);
    this.folders.get(dirname(path))?.children.delete(path);
    for (const child of folder?.children ?? []) await this.forget(child);
    await this.collection.drop(path);
  }
}

/** `name` is empty if the system does not say what changed. Where watching fails, the sweep remains. */
function watchFolder(path: string, changed: (name: string) => void): FSWatcher | undefined {
  try {
    const watcher = watch(path, { persistent: false }, (_, name) => changed(name ?? ''));
    return watcher.on('error', () => watcher.close());
  } catch {
    return undefined;
  }
}
