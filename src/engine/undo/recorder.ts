import { existsSync } from 'node:fs';
import type { Database } from 'better-sqlite3';
import { Archive } from './archive.ts';
import { prune } from './prune.ts';
import { joined } from './restore.ts';
import type { Applied, Change, Checkpoint, FilePlan, Target, Turn, TurnInfo } from './types.ts';
import type { Subject } from './watches.ts';

/** A call that changes more files than this is switching branches, and git will keep those. */
const MOST_FETCHED = 500;

/** What undo can ask of the worker thread. */
export interface Recorder {
  prepare(what: { root: string; copies: boolean }): Promise<void>;
  open(subject: Subject): Promise<number>;
  /** Gives whether anything changed. */
  close(watch: { id: number; project: string; turn: TurnInfo & { at: number } }): Promise<boolean>;
  turn(id: number): Turn;
  latest(which: { project: string; session: string; kinds: Turn['kind'][] }): Turn | undefined;
  /** Each turn with what it did to each file, from its first state to its last. */
  turns(which: { project: string; limit: number }): (Turn & { files: Change[] })[];
  plan(target: Target): Promise<FilePlan[]>;
  apply(order: { target: Target; paths?: string[]; by: TurnInfo }): Promise<Applied[]>;
  contents(which: { hashes: string[]; project: string }): Promise<(Uint8Array | undefined)[]>;
  checkpoints(project: string): Checkpoint[];
  checkpoint(checkpoint: Parameters<Archive['checkpoint']>[0]): Promise<Checkpoint>;
  /** Gives how many of the project's checkpoints were dropped for being older than `before`. */
  prune(dropped?: { project: string; before: number }): Promise<number>;
}

export function recorder(database: () => Database, agentDir: string, closing: AbortSignal): Recorder {
  let opened: Archive | undefined;
  const archive = (): Archive => {
    opened ??= new Archive(database(), agentDir);
    return opened;
  };
  return {
    async prepare({ root, copies }) {
      if (copies || existsSync(`${root}/.git`)) await archive().scannerOf(root).scan({ copies, signal: closing });
    },
    open: (subject) => archive().watches.open(subject),
    async close({ id, project, turn }) {
      const changes = await archive().watches.close(id);
      if (changes.length) archive().history.record(project, 'work', turn, changes);
      if (changes.length <= MOST_FETCHED)
        await archive().blobs.keep(
          changes.flatMap(({ before }) => before?.hash ?? []),
          project,
        );
      return changes.length > 0;
    },
    turn: (id) => archive().history.turn(id),
    latest: ({ project, session, kinds }) => archive().history.latest(project, session, kinds),
    turns({ project, limit }) {
      const { history } = archive();
      return history.turns(project, limit).map((turn) => {
        const byFile = [...Map.groupBy(history.changesOf(turn.id), ({ path }) => path).values()].map(joined);
        return {
          ...turn,
          files: byFile.flatMap((runs) => (runs[0] ? { ...runs[0], after: runs.at(-1)?.after ?? null } : [])),
        };
      });
    },
    plan: (target) => archive().plan(target),
    apply: ({ target, paths, by }) => archive().apply(target, paths, by),
    async contents({ hashes, project }) {
      const found = await archive().blobs.get(hashes, project);
      return hashes.map((hash) => found.get(hash));
    },
    checkpoints: (project) => archive().history.checkpoints(project),
    checkpoint: (checkpoint) => archive().checkpoint(checkpoint),
    async prune(dropped) {
      const drop = database().prepare('DELETE FROM checkpoints WHERE project = :project AND at < :before');
      const count = dropped ? drop.run(dropped).changes : 0;
      await prune(database(), archive().blobs, agentDir);
      return count;
    },
  };
}
