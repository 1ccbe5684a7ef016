// Undo's thread: all of its looking at files, copying and putting back.
import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { workerData } from 'node:worker_threads';
import type { Database } from 'better-sqlite3';
import { messageOf } from '../errors.ts';
import { realPath } from '../folders.ts';
import { runFolder, VAULT_FOLDER } from '../paths.ts';
import { describeFailure, openDatabase } from '../store/database.ts';
import { DAY_MS } from '../text/units.ts';
import { serve } from '../thread.ts';
import { provideKey } from '../vault/cipher.ts';
import { Blobs } from './blobs.ts';
import { git } from './git.ts';
import { History } from './history.ts';
import { type Manifest, prune, readManifest } from './prune.ts';
import { joined, planReversal, putBack } from './restore.ts';
import { Scanner, type Snapshot } from './scanner.ts';
import {
  type Change,
  type Checkpoint,
  type FilePlan,
  isPossible,
  isSame,
  type Target,
  type Turn,
  type TurnInfo,
} from './types.ts';
import { type Subject, Watches } from './watches.ts';

const agentDir = realPath(dirname(workerData));
const scanners = new Map<string, Scanner>();
let opened: { database: Database; blobs: Blobs; history: History; watches: Watches } | undefined;

function parts(): NonNullable<typeof opened> {
  if (opened) return opened;
  const key = provideKey(join(agentDir, VAULT_FOLDER, 'snapshots.key'));
  const database = openDatabase(workerData);
  const [blobs, history] = [new Blobs(database, key), new History(database)];
  opened = { database, blobs, history, watches: new Watches(blobs, history, scan) };
  return opened;
}

async function emptyRepository(): Promise<string> {
  const folder = join(runFolder(agentDir), 'empty.git');
  if (existsSync(join(folder, 'objects'))) return folder;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  await git(folder, ['init', '--quiet', '--bare', '--template=']);
  return folder;
}

function scan(root: string): Promise<Snapshot> {
  const { database, blobs } = parts();
  let scanner = scanners.get(root);
  // A fresh one renews its copies before they can be pruned.
  if (!scanner || Date.now() - scanner.madeAt > DAY_MS) {
    const inTransaction = (work: () => void): void => database.transaction(work).immediate();
    scanner = new Scanner(root, { blobs, inTransaction, emptyRepository, agentDir });
    scanners.set(root, scanner);
  }
  return scanner.scan();
}

/** Everything that has happened to a project since a checkpoint, as one set of changes. */
async function changesSince({ project, manifest: hash }: Checkpoint): Promise<Change[]> {
  const manifest = await readManifest(hash, parts().blobs, project);
  if (!manifest) throw new Error('The copy of that checkpoint cannot be read. Was .vault/snapshots.key lost?');
  const [saved, now] = [
    new Map(manifest.map(([name, version]) => [join(project, name), version])),
    await scan(project),
  ];
  return [...new Set([...saved.keys(), ...now.keys()])].flatMap((path) => {
    const [before = null, after = now.has(path) ? now.get(path)?.version : null] = [saved.get(path)];
    const isCovered = after !== undefined && saved.get(path) !== null;
    return isCovered && !isSame(before, after) ? { path, agent: '', before, after, unsure: false } : [];
  });
}

async function plan(target: Target): Promise<FilePlan[]> {
  const { history, blobs } = parts();
  if ('turn' in target) return planReversal(history.changesOf(target.turn), blobs, history.turn(target.turn).project);
  const checkpoint = history.checkpoint(target.checkpoint);
  return planReversal(await changesSince(checkpoint), blobs, checkpoint.project);
}

export type Applied = FilePlan & { done: boolean; error?: string };

/** Putting files back is a turn too, recorded first, so that it can be taken back in its turn even after a crash. */
async function apply({ target, paths, by }: { target: Target; paths?: string[]; by: TurnInfo }): Promise<Applied[]> {
  const { history, blobs } = parts();
  const turn = 'turn' in target ? history.turn(target.turn) : undefined;
  if (turn?.reverted) throw new Error(`Turn ${turn.id} has been undone already.`);
  const { project } = 'turn' in target ? (turn as Turn) : history.checkpoint(target.checkpoint);
  const wanted = paths && new Set(paths);
  const plans: Applied[] = (await plan(target)).map((file) => ({
    ...file,
    done: isPossible(file) && (wanted?.has(file.path) ?? !file.unsure),
  }));
  const contents = await blobs.get(
    plans.flatMap(({ done, next }) => (done && next ? next.hash : [])),
    project,
  );
  for (const file of plans) {
    if (file.done && file.next && !contents.has(file.next.hash)) Object.assign(file, { outcome: 'lost', done: false });
  }
  // Deletions first: a file may be going back to where a folder now is.
  const chosen = plans.filter(({ done }) => done).sort((a, b) => Number(Boolean(a.next)) - Number(Boolean(b.next)));
  const changes = chosen.map(({ path, now, next }) => ({
    path,
    agent: by.agent,
    before: now,
    after: next,
    unsure: false,
  }));
  if (turn || changes.length)
    history.record(project, !turn ? 'restore' : turn.kind === 'undo' ? 'redo' : 'undo', by, changes, turn?.id);
  for (const file of chosen) {
    try {
      putBack(file, contents.get(file.next?.hash ?? '') ?? Buffer.alloc(0), project);
    } catch (error) {
      Object.assign(file, { done: false, error: messageOf(error) });
    }
  }
  if (turn) history.setReverted(turn.id, true);
  if (turn?.reverts) history.setReverted(turn.reverts, false);
  return plans;
}

const methods = {
  open: (subject: Subject): Promise<number> => parts().watches.open(subject),

  async close({ id, project, turn }: { id: number; project: string; turn: TurnInfo }): Promise<boolean> {
    const changes = await parts().watches.close(id);
    if (changes.length) parts().history.record(project, 'work', turn, changes);
    return changes.length > 0;
  },

  turn: (id: number): Turn => parts().history.turn(id),

  latest: (which: { project: string; session: string; kinds: Turn['kind'][] }): Turn | undefined =>
    parts().history.latest(which.project, which.session, which.kinds),

  /** Each turn with what it did to each file, from its first state to its last. */
  turns({ project, limit }: { project: string; limit: number }): (Turn & { files: Change[] })[] {
    const { history } = parts();
    return history.turns(project, limit).map((turn) => {
      const byFile = Map.groupBy(history.changesOf(turn.id), ({ path }) => path);
      const files = [...byFile.values()]
        .map(joined)
        .flatMap((runs) => (runs[0] ? { ...runs[0], after: runs.at(-1)?.after ?? null } : []));
      return { ...turn, files };
    });
  },

  plan,
  apply,

  async contents({ hashes, project }: { hashes: string[]; project: string }): Promise<(Uint8Array | undefined)[]> {
    const found = await parts().blobs.get(hashes, project);
    return hashes.map((hash) => found.get(hash));
  },

  checkpoints: (project: string): Checkpoint[] => parts().history.checkpoints(project),

  async checkpoint(checkpoint: Omit<Checkpoint, 'id' | 'at' | 'manifest'>): Promise<Checkpoint> {
    const { project } = checkpoint;
    const manifest: Manifest = Array.from(await scan(project), ([path, { version }]) => [
      relative(project, path),
      version ?? null,
    ]);
    const { blobs, history } = parts();
    return history.addCheckpoint({ ...checkpoint, manifest: blobs.put(Buffer.from(JSON.stringify(manifest))) });
  },

  async prune(dropped?: { project: string; before: number }): Promise<number> {
    const { database, blobs } = parts();
    const drop = database.prepare('DELETE FROM checkpoints WHERE project = :project AND at < :before');
    const count = dropped ? drop.run(dropped).changes : 0;
    await prune(database, blobs, agentDir);
    return count;
  },
};

export type UndoMethods = typeof methods;

serve(
  methods,
  () => opened?.database.close(),
  (error) => describeFailure(workerData, error),
);
