import { join, relative } from 'node:path';
import type { Database } from 'better-sqlite3';
import { messageOf } from '../errors.ts';
import { realPath } from '../folders.ts';
import { VAULT_FOLDER } from '../paths.ts';
import { DAY_MS } from '../text/units.ts';
import { provideKey } from '../vault/cipher.ts';
import { Blobs } from './blobs.ts';
import { History } from './history.ts';
import { type Manifest, readManifest } from './prune.ts';
import { planReversal, putBack } from './restore.ts';
import { Scanner } from './scanner.ts';
import {
  type Applied,
  type Change,
  type Checkpoint,
  type FilePlan,
  isChosenAtFirst,
  isPossible,
  isSame,
  type Target,
  type Turn,
  type TurnInfo,
} from './types.ts';
import { Watches } from './watches.ts';

/** The past states of projects' files, and the ways back to them. */
export class Archive {
  readonly blobs: Blobs;
  readonly history: History;
  readonly watches: Watches;
  readonly #agentDir: string;
  readonly #scanners = new Map<string, Scanner>();

  constructor(database: Database, agentDir: string) {
    this.#agentDir = realPath(agentDir);
    this.blobs = new Blobs(database, provideKey(join(agentDir, VAULT_FOLDER, 'snapshots.key')));
    this.history = new History(database);
    this.watches = new Watches(this.blobs, this.history, (root) => this.scannerOf(root).scan());
  }

  scannerOf(root: string): Scanner {
    const known = this.#scanners.get(root);
    // A fresh one renews its copies before they can be pruned.
    const scanner = known && Date.now() - known.madeAt < DAY_MS ? known : new Scanner(root, this.blobs, this.#agentDir);
    this.#scanners.set(root, scanner);
    return scanner;
  }

  async checkpoint(checkpoint: Omit<Checkpoint, 'id' | 'at' | 'manifest'>): Promise<Checkpoint> {
    const { project } = checkpoint;
    const files = await this.scannerOf(project).scan();
    const manifest: Manifest = Array.from(files, ([path, { version }]) => [relative(project, path), version ?? null]);
    return this.history.addCheckpoint({
      ...checkpoint,
      manifest: this.blobs.put(Buffer.from(JSON.stringify(manifest))),
    });
  }

  async plan(target: Target): Promise<FilePlan[]> {
    const { history, blobs } = this;
    if ('turn' in target) return planReversal(history.changesOf(target.turn), blobs, history.turn(target.turn).project);
    const checkpoint = history.checkpoint(target.checkpoint);
    return planReversal(await this.#changesSince(checkpoint), blobs, checkpoint.project);
  }

  /** Putting files back is a turn too, recorded first, so that it can be taken back in its turn even after a crash. */
  async apply(target: Target, paths: string[] | undefined, by: TurnInfo): Promise<Applied[]> {
    const { history, blobs } = this;
    const turn = 'turn' in target ? history.turn(target.turn) : undefined;
    const { project, at } = 'turn' in target ? (turn as Turn) : history.checkpoint(target.checkpoint);
    const wanted = paths && new Set(paths);
    const isChosen = (file: FilePlan): boolean =>
      wanted ? isPossible(file) && wanted.has(file.path) : isChosenAtFirst(file);
    const plans: Applied[] = (await this.plan(target)).map((file) => ({ ...file, done: isChosen(file) }));
    const contents = await blobs.get(
      plans.flatMap(({ done, next }) => (done && next ? next.hash : [])),
      project,
    );
    for (const file of plans) {
      if (file.done && file.next && !contents.has(file.next.hash))
        Object.assign(file, { outcome: 'lost', done: false });
    }

    // Deletions first: a file may be going back to where a folder now is.
    const chosen = plans.filter(({ done }) => done).sort((a, b) => Number(Boolean(a.next)) - Number(Boolean(b.next)));
    const changes = chosen.map(({ path, now, next }) => ({
      path,
      agent: by.agent,
      before: now,
      after: next,
      doubt: '' as const,
    }));
    const kind = !turn ? 'restore' : turn.kind === 'undo' ? 'redo' : 'undo';
    if (turn || changes.length) history.record(project, kind, by, changes, turn?.id);
    for (const file of chosen) {
      try {
        putBack(file, contents.get(file.next?.hash ?? '') ?? Buffer.alloc(0), project, at);
      } catch (error) {
        Object.assign(file, { done: false, error: messageOf(error) });
      }
    }
    if (turn) history.setReverted(turn.id, true);
    if (turn?.reverts) history.setReverted(turn.reverts, false);
    return plans;
  }

  /** Everything that has happened to a project since a checkpoint, as one set of changes. */
  async #changesSince({ project, manifest: hash, at }: Checkpoint): Promise<Change[]> {
    const manifest = await readManifest(hash, this.blobs, project);
    if (!manifest) throw new Error('The copy of that checkpoint cannot be read. Was .vault/snapshots.key lost?');
    const saved = new Map(manifest.map(([name, version]) => [join(project, name), version]));
    const contents = new Set(manifest.map(([, version]) => version?.hash));
    const now = await this.scannerOf(project).scan();
    return [...new Set([...saved.keys(), ...now.keys()])].flatMap((path) => {
      const [before, after] = [saved.get(path) ?? null, now.has(path) ? now.get(path)?.version : null];
      const isCovered = after !== undefined && saved.get(path) !== null;
      // It was there, ignored. A file that has only been moved is old too, but its content is safe.
      const wasHidden = !before && (now.get(path)?.bornAt ?? at) < at && !contents.has(after?.hash);
      return isCovered && !isSame(before, after)
        ? { path, agent: '', before, after, doubt: wasHidden ? 'older' : '' }
        : [];
    });
  }
}
