import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../errors.ts';
import { PRUNE_LOG_FILE } from '../../paths.ts';
import { MiB } from '../../text/units.ts';
import type { Removal } from '../types.ts';

export interface Pruning {
  id: string;
  at: string;
  removed: Removal[];
}

const MOST_RUNS = 1000;
const LARGEST = 64 * MiB;

const isPruning = (run: Pruning): boolean =>
  Array.isArray(run?.removed) && run.removed.every((one) => typeof one?.fact?.text === 'string');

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
