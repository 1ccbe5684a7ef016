import type { Dirent } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { IgnoreRules } from '../../ignore-rules.ts';
import { LARGEST_FILE } from '../../undo/limits.ts';
import { allowance, MOST_WALKED_ENTRIES } from './bounds.ts';
import { compileFind, type Entry } from './find.ts';
import { askGit } from './git-state.ts';
import { entryAt } from './glob.ts';
import type { Where } from './inquiry.ts';
import { GENERATED, isCompiled, isRebuildable } from './rebuildable.ts';

/** A file that neither undo nor a build could bring back. */
export interface Loss {
  path: string;
  /** Completes "It deletes x, which…". */
  why: string;
}

/** Finds what undo does not cover among the project's files. */
export class Coverage {
  readonly #where: Where;
  readonly #rules: IgnoreRules;
  readonly #spend = allowance(MOST_WALKED_ENTRIES, 'It touches too many files to check.');
  #trackedAnyway: Promise<Set<string>> | undefined;

  constructor(where: Where) {
    [this.#where, this.#rules] = [where, new IgnoreRules(where.root)];
  }

  /** The first thing that would be lost with the path. */
  async lossAt(path: string, recursive: boolean): Promise<Loss | undefined> {
    const entry = entryAt(path);
    if (!entry || !(entry.isFile() || (entry.isDirectory() && recursive))) return undefined;
    const { root } = this.#where;
    const parts = relative(root, path).split('/');
    const ignored = this.#rules.ignoredPart(path, entry.isDirectory());
    if (ignored && this.#isOutput(path, ignored)) return undefined;
    if (parts.includes('.git')) return { path, why: "is git's own record, and undo does not cover it" };
    if (entry.isDirectory()) {
      for (const { name } of await this.#entriesOf(path)) {
        const loss = await this.lossAt(join(path, name), true);
        if (loss) return loss;
      }
      return undefined;
    }
    const isTooLarge = entry.size > LARGEST_FILE && !isRebuildable(parts);
    if (!ignored) return isTooLarge ? { path, why: 'is too large for undo to keep' } : undefined;
    if (isCompiled(path, entry.mode) || (await this.#isTracked(parts.join('/')))) return undefined;
    return { path, why: 'git ignores, so undo cannot bring it back' };
  }

  /** The paths under `start`, which the command spells `spelled`, that a `find` expression may pick. */
  async *found(start: string, spelled: string, tests: string[]): AsyncGenerator<string> {
    const judge = compileFind(tests);
    const queue: (Entry & { real: string })[] = [
      { real: start, path: spelled, type: entryAt(start)?.isDirectory() ? 'd' : 'f', depth: 0 },
    ];
    for (const entry of queue) {
      const { picked, pruned } = judge(entry);
      if (picked) yield entry.real;
      const isBulk = GENERATED.has(basename(entry.real)) || entry.real.endsWith('/.git/objects');
      if (entry.type !== 'd' || pruned || isBulk) continue;
      for (const child of await this.#entriesOf(entry.real)) {
        queue.push({
          real: join(entry.real, child.name),
          path: `${entry.path.replace(/\/$/, '')}/${child.name}`,
          type: child.isDirectory() ? 'd' : child.isSymbolicLink() ? 'l' : 'f',
          depth: entry.depth + 1,
        });
      }
    }
  }

  #isOutput(path: string, ignored: string): boolean {
    const folder = dirname(ignored);
    // `logs/*` ignores whatever is in logs, though not logs itself.
    const isWholesale = folder !== this.#where.root && this.#rules.ignoredPart(join(folder, 'any name'), false);
    return isRebuildable(relative(isWholesale ? dirname(folder) : folder, path).split('/'));
  }

  async #entriesOf(folder: string): Promise<Dirent[]> {
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
    this.#spend(entries.length);
    return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  /** Git does not ignore a file that it tracks, whatever the patterns say. */
  async #isTracked(path: string): Promise<boolean> {
    const { root } = this.#where;
    if (!entryAt(join(root, '.git'))) return false;
    this.#trackedAnyway ??= askGit(['ls-files', '-ciz', '--exclude-standard'], root, this.#where).then(
      (listing) => new Set(listing.split('\0')),
    );
    return (await this.#trackedAnyway).has(path);
  }
}
