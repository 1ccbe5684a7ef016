import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../errors.ts';
import { PRUNE_LOG_FILE } from '../../paths.ts';
import { MiB } from '../../text/units.ts';
import type { Fact, Removal } from '../types.ts';

export interface Pruning {
  id: string;
  at: string;
  removed: Removal[];
}

const MOST_RUNS = 1000;
const LARGEST = 64 * MiB;

/** The file is there to be reviewed, so it may have been edited. A fact that is restored has to be whole. */
function isWhole(fact: Fact): boolean {
  const { id, project, kind, text, tags, source, confidence, updatedAt } = fact;
  const parts = kind === 'triplet' ? [fact.subject, fact.predicate, fact.object] : [];
  return (
    [id, project, kind, text, source?.by, ...parts].every((part) => typeof part === 'string') &&
    (kind === 'triplet' ? Boolean(fact.files) : Number.isFinite(fact.importance)) &&
    Array.isArray(tags) &&
    Number.isFinite(confidence + Date.parse(updatedAt))
  );
}

const isPruning = (run: Pruning): boolean => Array.isArray(run?.removed) && run.removed.every((one) => one?.fact);

/** What each pruning took out, whole, oldest first. Writers hold the database's lock. */
export class PruneLog {
  readonly #path: string;

  constructor(agentDir: string) {
    this.#path = join(agentDir, PRUNE_LOG_FILE);
  }

  read(): Pruning[] {
    if (!existsSync(this.#path)) return [];
    try {
      const runs = JSON.parse(new TextDecoder().decode(readFileSync(this.#path)).trim() || '[]');
      if (!Array.isArray(runs) || !runs.every(isPruning)) throw new Error('it is not a list of prunings');
      const broken = runs.flatMap(({ removed }) => removed).find(({ fact }) => !isWhole(fact));
      if (broken) throw new Error(`the fact ${JSON.stringify(broken.fact.text ?? broken.fact.id)} has lost a field`);
      return runs;
    } catch (error) {
      throw new Error(
        `Cannot read ${this.#path}: ${messageOf(error)}. Nothing is pruned until it is mended or moved away.`,
      );
    }
  }

  mentions(id: string): boolean {
    return existsSync(this.#path) && readFileSync(this.#path).includes(id);
  }

  write(runs: Pruning[]): void {
    // A fact to a line, for reading and for grep.
    const texts = runs.slice(-MOST_RUNS).map(({ id, at, removed }) => {
      return `${JSON.stringify({ id, at }).slice(0, -1)},"removed":[\n${removed.map((one) => `  ${JSON.stringify(one)}`).join(',\n')}\n]}`;
    });
    for (let size = texts.reduce((sum, { length }) => sum + length, 0); size > LARGEST && texts.length > 1; )
      size -= texts.shift()?.length ?? 0;
    writeFileSync(`${this.#path}.tmp`, `[\n${texts.join(',\n')}\n]\n`, { mode: 0o600, flush: true });
    renameSync(`${this.#path}.tmp`, this.#path);
  }
}
