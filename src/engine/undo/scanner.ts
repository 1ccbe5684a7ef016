import type { Stats } from 'node:fs';
import { setImmediate as breathe } from 'node:timers/promises';
import { holdsHome } from '../folders.ts';
import { formatBytes } from '../text/units.ts';
import { type Blobs, isBehindLink, lookAt } from './blobs.ts';
import { type Tracked, trackedFiles } from './git.ts';
import { LARGEST_FILE, MOST_COPIED } from './limits.ts';
import { Listing, settledTime } from './listing.ts';
import type { Version } from './types.ts';

export interface Seen {
  /** Undefined for a file that is too large or cannot be read. */
  version: Version | undefined;
  ino: number;
  size: number;
  changedAt: number;
  bornAt: number;
}

/** A project's files by absolute path. */
export type Snapshot = ReadonlyMap<string, Seen>;

/** Copies made in one transaction, which is how long a query, or another process, may have to wait. */
const BATCH = 200;
/** A project that is too big is not counted again for every command. */
const RETRY_MS = 10 * 60_000;

function seenAs(version: Version | undefined, stats: Stats, now: number): Seen {
  const { ino, size, birthtimeMs, ctimeMs } = stats;
  return { version, ino, size, changedAt: settledTime(stats, now), bornAt: birthtimeMs || ctimeMs };
}

/** Looks at every file of a project that git would not ignore, reading only those that changed since the last look. */
export class Scanner {
  readonly madeAt = Date.now();
  readonly #root: string;
  readonly #blobs: Blobs;
  readonly #listing: Listing;
  #last: Snapshot = new Map();
  /** Files that git tracks though its rules ignore them. Undefined before the first look. */
  #trackedAnyway: string[] | undefined;
  #tooBig: { error: unknown; until: number } | undefined;

  constructor(root: string, blobs: Blobs, agentDir: string) {
    [this.#root, this.#blobs, this.#listing] = [root, blobs, new Listing(root, agentDir)];
  }

  /** With `copies` false it only learns what it can without copying, to make the next look quick. */
  async scan({ copies = true, signal }: { copies?: boolean; signal?: AbortSignal } = {}): Promise<Snapshot> {
    if (holdsHome(this.#root)) throw new Error('a home folder is not a project');
    const now = Date.now();
    if (this.#tooBig && now < this.#tooBig.until) throw this.#tooBig.error;
    const asked = this.#trackedAnyway ? undefined : trackedFiles(this.#root);
    const listed = this.#withinLimits(() => this.#listing.files(now));
    const next = new Map<string, Seen>();
    const changed = new Map<string, Stats>();
    const look = (path: string): void => {
      const [stats, seen] = [lookAt(path), this.#last.get(path)];
      if (!stats || stats.isDirectory()) return;
      if (seen?.changedAt === stats.ctimeMs && seen.size === stats.size && seen.ino === stats.ino) next.set(path, seen);
      else changed.set(path, stats);
    };
    const isUnseen = (path: string): boolean => !next.has(path) && !changed.has(path);

    for (const path of listed) look(path);
    const tracked: Tracked = (await asked) ?? new Map();
    this.#trackedAnyway ??= [...tracked.keys()].filter(isUnseen);
    // A file that has become ignored stays known, or it would seem to have been deleted.
    for (const paths of [this.#trackedAnyway, this.#last.keys()])
      for (const path of paths) if (isUnseen(path) && !isBehindLink(path)) look(path);

    for (const [path, stats] of changed) {
      const blob = tracked.get(path);
      // A filter, such as for line ends, makes the committed bytes differ, and then so does their size.
      if (blob?.size !== stats.size || stats.size > LARGEST_FILE || stats.ctimeMs > now) continue;
      next.set(path, seenAs({ ...blob, mode: stats.mode }, stats, now));
      changed.delete(path);
    }
    if (copies) await this.#copy([...changed], next, now, signal);
    this.#last = next;
    return next;
  }

  async #copy(files: [string, Stats][], into: Map<string, Seen>, now: number, signal?: AbortSignal): Promise<void> {
    this.#withinLimits(() => {
      if (files.reduce((sum, [, { size }]) => sum + (size > LARGEST_FILE ? 0 : size), 0) <= MOST_COPIED) return;
      throw new Error(`it has more than ${formatBytes(MOST_COPIED)} of files that are neither committed nor ignored`);
    });
    for (let from = 0; from < files.length; from += BATCH) {
      if (from) await breathe();
      signal?.throwIfAborted();
      this.#blobs.together(() => {
        for (const [path, stats] of files.slice(from, from + BATCH)) {
          into.set(path, seenAs(this.#blobs.capture(path, stats) ?? undefined, stats, now));
        }
      });
    }
  }

  #withinLimits<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      this.#tooBig = { error, until: Date.now() + RETRY_MS };
      throw error;
    }
  }
}
