import { existsSync, type Stats } from 'node:fs';
import { holdsHome, isInside } from '../folders.ts';
import { formatBytes } from '../text/units.ts';
import { type Blobs, lookAt } from './blobs.ts';
import { gitFields } from './git.ts';
import { LARGEST_FILE, MOST_COPIED, MOST_FILES, NEVER_COVERED } from './limits.ts';
import type { Version } from './types.ts';

export interface Seen {
  /** Undefined for a file that is too large or cannot be read. */
  version: Version | undefined;
  ino: number;
  size: number;
  /** Zero if it changed so shortly before the look that a second change could have the same time. */
  ctimeMs: number;
  bornMs: number;
}

/** A project's files by absolute path. */
export type Snapshot = ReadonlyMap<string, Seen>;

export interface ScannerParts {
  blobs: Blobs;
  inTransaction(work: () => void): void;
  /** A repository with nothing in it, through which git can list a folder that has none. */
  emptyRepository(): Promise<string>;
  agentDir: string;
}

/** The kernel's clock for files ticks this slowly, or on some file systems once in two seconds. */
export const CLOCK_SLACK_MS = 20;
const COARSE_SLACK_MS = 2000;
/** Copies made in one transaction, which is how long another process may have to wait for the database. */
const BATCH = 200;

const LIST = [
  'ls-files',
  '-z',
  '--cached',
  '--others',
  '--exclude-standard',
  ...NEVER_COVERED.map((name) => `--exclude=${name}`),
];

function seenAs(version: Version | undefined, { ino, size, ctimeMs, birthtimeMs }: Stats, now: number): Seen {
  const isRacy = now - ctimeMs < (ctimeMs % 1000 ? CLOCK_SLACK_MS : COARSE_SLACK_MS);
  return { version, ino, size, ctimeMs: isRacy ? 0 : ctimeMs, bornMs: birthtimeMs || ctimeMs };
}

/** Looks at every file of a project that git would not ignore, reading only those that changed since the last look. */
export class Scanner {
  readonly madeAt = Date.now();
  readonly #root: string;
  readonly #parts: ScannerParts;
  #last: Snapshot | undefined;

  constructor(root: string, parts: ScannerParts) {
    [this.#root, this.#parts] = [root, parts];
  }

  async scan(): Promise<Snapshot> {
    if (holdsHome(this.#root)) throw new Error('a home folder is not a project');
    const now = Date.now();
    const last: Snapshot = this.#last ?? new Map();
    const asked = Promise.all([this.#list(this.#root), this.#last ? undefined : this.#committed()]);
    const next = new Map<string, Seen>();
    const changed = new Map<string, Stats>();
    const look = (path: string): Stats | undefined => {
      const [stats, seen] = [lookAt(path), last.get(path)];
      if (!stats || stats.isDirectory()) return stats;
      if (seen?.ctimeMs === stats.ctimeMs && seen.size === stats.size && seen.ino === stats.ino) next.set(path, seen);
      else changed.set(path, stats);
      return stats;
    };

    // While git lists. A file that has become ignored stays known, or it would seem to have been deleted.
    for (const path of last.keys()) look(path);
    const [listed, committed] = await asked;
    for (const path of listed) {
      if (listed.length > MOST_FILES) throw new Error(`it has more than ${MOST_FILES.toLocaleString('en')} files`);
      if (next.has(path) || changed.has(path) || isInside(path, this.#parts.agentDir)) continue;
      // Git lists a submodule, or any repository within, as one entry.
      if (look(path)?.isDirectory()) for (const inner of await this.#list(path)) listed.push(inner);
    }

    for (const [path, stats] of changed) {
      const blob = committed?.get(path);
      // A filter, such as for line ends, makes the committed bytes differ, and then so does their size.
      if (blob?.size !== stats.size || stats.size > LARGEST_FILE || stats.ctimeMs > now) continue;
      next.set(path, seenAs({ ...blob, mode: stats.mode }, stats, now));
      changed.delete(path);
    }
    this.#copy([...changed], next, now);
    this.#last = next;
    return next;
  }

  #copy(files: [string, Stats][], into: Map<string, Seen>, now: number): void {
    const { blobs, inTransaction } = this.#parts;
    if (files.reduce((sum, [, { size }]) => sum + (size > LARGEST_FILE ? 0 : size), 0) > MOST_COPIED) {
      throw new Error(`it has more than ${formatBytes(MOST_COPIED)} of files that are neither committed nor ignored`);
    }
    for (let from = 0; from < files.length; from += BATCH) {
      inTransaction(() => {
        for (const [path, stats] of files.slice(from, from + BATCH)) {
          into.set(path, seenAs(blobs.capture(path, stats) ?? undefined, stats, now));
        }
      });
    }
  }

  async #list(folder: string): Promise<string[]> {
    const plain = async (): Promise<string[]> =>
      gitFields(folder, ['--git-dir', await this.#parts.emptyRepository(), '--work-tree', '.', ...LIST]);
    const names = await (existsSync(`${folder}/.git`) ? gitFields(folder, LIST).catch(plain) : plain());
    return names.map((name) => `${folder}/${name.endsWith('/') ? name.slice(0, -1) : name}`);
  }

  /** The files that are as the last commit has them. The repository holds their bytes already. */
  async #committed(): Promise<Map<string, { hash: string; size: number }>> {
    const files = new Map<string, { hash: string; size: number }>();
    if (!existsSync(`${this.#root}/.git`)) return files;
    const ask = (...args: string[]): Promise<string[]> => gitFields(this.#root, args);
    const [tree, dirty, flagged] = await Promise.all([
      ask('ls-tree', '-rlz', 'HEAD'),
      ask('diff-index', '--name-only', '--no-renames', '--ignore-submodules', '-z', 'HEAD', '--'),
      ask('ls-files', '-vz'),
    ]).catch((): [string[], string[], string[]] => [[], [], []]);
    for (const line of tree) {
      const [, hash, size, name] = /^\d+ blob ([\da-f]{40}) +(\d+)\t(.*)$/s.exec(line) ?? [];
      if (hash) files.set(`${this.#root}/${name}`, { hash, size: Number(size) });
    }
    // Git calls a file clean without looking if it has been told to assume so.
    const assumed = flagged.filter((line) => !line.startsWith('H')).map((line) => line.slice(2));
    for (const name of [...dirty, ...assumed]) files.delete(`${this.#root}/${name}`);
    return files;
  }
}
