import type { Statements } from '../../store/statements.ts';
import { DAY_MS } from '../../text/units.ts';
import { newId } from '../drafts.ts';
import { type Fact, GLOBAL, type Place, type Removal } from '../types.ts';
import type { Facts } from './facts.ts';
import { PruneLog } from './prune-log.ts';
import { joined, nextTime, remember } from './remember.ts';

export interface Pruned {
  /** Null if there was nothing to log. */
  id: string | null;
  expired: number;
  merged: number;
}

/** Rewriting the index costs more than it frees for fewer. */
const WORTH_COMPACTING = 200;

/** The same on every machine, or two could each merge away the one that the other keeps. */
const strongestFirst = (a: Fact, b: Fact): number =>
  Number(b.source.by === 'person') - Number(a.source.by === 'person') ||
  b.confidence - a.confidence ||
  a.createdAt.localeCompare(b.createdAt) ||
  a.id.localeCompare(b.id);

/** Takes out what has expired or is said twice, and puts back whatever was taken out. */
export class Pruner {
  readonly #sql: Statements;
  readonly #facts: Facts;
  readonly #log: PruneLog;

  constructor(sql: Statements, facts: Facts, agentDir: string) {
    [this.#sql, this.#facts, this.#log] = [sql, facts, new PruneLog(agentDir)];
  }

  /** Once a day, over all processes and projects. */
  pruneIfDue(): Pruned | undefined {
    const last = this.#sql.value<number>("SELECT at FROM chores WHERE name = 'prune'") ?? 0;
    return Math.abs(Date.now() - last) < DAY_MS ? undefined : this.prune();
  }

  prune(): Pruned {
    const at = new Date().toISOString();
    const pruned = this.#sql.writing((): Pruned => {
      const expired = this.#facts
        .where('expires_at <= ?', Date.now())
        .map((fact): Removal => ({ reason: 'expired', at, fact }));
      // Dated as the fact was, so that a later edit on another machine wins.
      for (const { fact } of expired) this.#facts.remove(fact, 0);
      const merged = this.#merge(at);
      const removed = [...this.#setAside(), ...expired, ...merged];
      const id = removed.length ? newId() : null;
      // Before the commit: a crash between the two then logs too much, and loses nothing.
      if (id) this.#log.write([...this.#log.read(), { id, at, removed }]);
      this.#sql.run('DELETE FROM removals');
      this.#sql.run("INSERT OR REPLACE INTO chores VALUES ('prune', ?)", Date.now());
      return { id, expired: expired.length, merged: merged.length };
    });
    if (pruned.expired + pruned.merged >= WORTH_COMPACTING) {
      this.#sql.run("INSERT INTO memory_terms (memory_terms) VALUES ('optimize')");
      this.#sql.database.pragma('incremental_vacuum');
      this.#sql.database.pragma('wal_checkpoint(PASSIVE)');
    }
    return pruned;
  }

  /** Newest first, without those that are back. */
  removed({ project }: Place): Removal[] {
    const logged = this.#log.read().flatMap(({ id, removed }) => removed.map((one) => ({ ...one, run: id })));
    const own = [...logged, ...this.#setAside()].filter(
      ({ fact }) => fact.project === project || fact.project === GLOBAL,
    );
    const latest = new Map(own.map((one) => [one.fact.id, one]));
    return [...latest.values()].filter(({ fact }) => !this.#facts.get(fact)).reverse();
  }

  /** By a fact's id, or a whole pruning's. What had expired no longer does. */
  restore(id: string, place: Place): Fact[] {
    return this.#sql.writing(() =>
      this.removed(place)
        .filter(({ fact, run }) => fact.id === id || run === id)
        .map(({ fact }) => {
          const expiresAt = fact.expiresAt && Date.parse(fact.expiresAt) > Date.now() ? fact.expiresAt : null;
          const back = { ...fact, expiresAt, restored: true as const, updatedAt: nextTime(fact) };
          return remember(this.#facts, back).fact;
        }),
    );
  }

  /** Wipes the copies of a fact that a person has deleted, so that it is gone for good. */
  forget({ id }: Fact): void {
    const isOf = ({ fact, kept, reason }: Removal): boolean =>
      fact.id === id || (reason === 'edited' && kept?.id === id);
    const cleared = (removed: Removal[]): Removal[] =>
      removed.flatMap((one) => (isOf(one) ? [] : one.kept?.id === id ? { ...one, kept: undefined } : one));
    for (const body of this.#sql.values<string>('DELETE FROM removals WHERE instr(body, ?) RETURNING body', id)) {
      for (const one of cleared([JSON.parse(body)]))
        this.#sql.run('INSERT INTO removals (body) VALUES (?)', JSON.stringify(one));
    }
    if (this.#log.mentions(id))
      this.#log.write(this.#log.read().map((run) => ({ ...run, removed: cleared(run.removed) })));
  }

  #setAside(): Removal[] {
    return this.#sql.values<string>('SELECT body FROM removals ORDER BY number').map((body) => JSON.parse(body));
  }

  #merge(at: string): Removal[] {
    const groups = this.#sql.rows<{ project: number; likeness: string }>(
      'SELECT project, likeness FROM memories GROUP BY project, likeness HAVING count(*) > 1',
    );
    return groups.flatMap(({ project, likeness }) => {
      const [best, ...others] = this.#facts
        .where('project = ? AND likeness = ?', project, likeness)
        .sort(strongestFirst);
      const merged = others.filter(({ restored }) => !restored);
      if (!best || merged.length === 0) return [];
      for (const fact of merged) this.#facts.remove(fact, 0);
      this.#facts.put(merged.reduce(joined, best));
      return merged.map((fact): Removal => ({ reason: 'merged', at, fact, kept: { id: best.id, text: best.text } }));
    });
  }
}
