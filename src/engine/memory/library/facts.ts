import type { Statements } from '../../store/statements.ts';
import { searchText } from '../drafts.ts';
import { claimOf, entityKey, likenessOf } from '../statement.ts';
import { type Fact, GLOBAL, type Place, type Removal } from '../types.ts';
import type { Projects } from './projects.ts';

/** The table of records and triplets, kept in step with its index, its vectors and what other machines are owed. */
export class Facts {
  readonly #sql: Statements;
  readonly #projects: Projects;

  constructor(sql: Statements, projects: Projects) {
    [this.#sql, this.#projects] = [sql, projects];
  }

  where<Found extends Fact = Fact>(condition: string, ...values: (string | number | null)[]): Found[] {
    return this.#sql
      .values<string>(`SELECT body FROM memories WHERE ${condition}`, ...values)
      .map((body) => JSON.parse(body));
  }

  /** The projects whose facts are seen from a place: its own, and the global one. */
  seenFrom({ project }: Pick<Place, 'project'>): [number, number] {
    return [this.#projects.idOf(project), this.#projects.idOf(GLOBAL)];
  }

  /** Ids are not unique across projects: two clones of a repository may have the same shared record. */
  get({ id, project }: Pick<Fact, 'id' | 'project'>): Fact | undefined {
    return this.where('project = ? AND id = ?', this.#projects.idOf(project), id)[0];
  }

  /** The project's own, or a global one. */
  seen(id: string, { project }: Place): Fact | undefined {
    return this.get({ id, project }) ?? this.get({ id, project: GLOBAL });
  }

  /** Stores it, or replaces the one with its id. `isOwn` is false for what came from another machine. */
  put(fact: Fact, isOwn = true): void {
    const before = this.get(fact);
    const project = this.#projects.register(fact.project);
    const isReworded = !before || searchText(before) !== searchText(fact);
    if (before && isReworded) this.#erase(before);
    const ends = fact.kind === 'triplet' ? [entityKey(fact.subject), entityKey(fact.object)] : [null, null];
    const number = this.#sql.value<number>(
      `INSERT INTO memories (id, project, kind, claim, likeness, idempotency_key, subject, object, confidence, updated_at, expires_at, body)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
       ON CONFLICT (project, id) DO UPDATE SET (claim, likeness, subject, object, confidence, updated_at, expires_at, body) =
         (excluded.claim, excluded.likeness, excluded.subject, excluded.object, excluded.confidence, excluded.updated_at, excluded.expires_at, excluded.body)
       RETURNING number`,
      ...[fact.id, project, fact.kind, claimOf(fact), likenessOf(fact)],
      ...[fact.kind === 'record' ? (fact.idempotencyKey ?? null) : null, ...ends, fact.confidence],
      ...[Date.parse(fact.updatedAt), fact.expiresAt ? Date.parse(fact.expiresAt) : null, JSON.stringify(fact)],
    ) as number;
    const shelf = this.#projects.shelf(project, fact.kind);
    if (isReworded) shelf.add([{ id: number, prepared: shelf.prepare(searchText(fact)) }]);
    if (isOwn) this.#owe(fact, Date.parse(fact.updatedAt));
  }

  /** `changedAt` decides against an edit on another machine. It is null when the removal came from there. */
  remove(fact: Fact, changedAt: number | null = Date.now()): void {
    this.#erase(fact);
    if (changedAt !== null) this.#owe(fact, Math.max(changedAt, Date.parse(fact.updatedAt) + 1));
  }

  /** Keeps a copy that can be restored, until pruning moves it into its log. */
  setAside(fact: Fact, reason: Removal['reason'], kept?: Fact): void {
    const removal: Removal = {
      reason,
      at: new Date().toISOString(),
      fact,
      kept: kept && { id: kept.id, text: kept.text },
    };
    this.#sql.run('INSERT INTO removals (body) VALUES (?)', JSON.stringify(removal));
  }

  #erase({ id, project, kind }: Fact): void {
    const owner = this.#projects.idOf(project);
    const numbers = this.#sql.values<number>(
      'DELETE FROM memories WHERE project = ? AND id = ? RETURNING number',
      owner,
      id,
    );
    this.#projects.shelf(owner, kind).remove(numbers);
  }

  #owe({ id, kind, project }: Fact, changedAt: number): void {
    if (kind !== 'record') return;
    const owe =
      'INSERT OR REPLACE INTO outbox SELECT id, ?, ? FROM projects WHERE path = ? AND shared_with IS NOT NULL';
    this.#sql.run(owe, id, changedAt, project);
  }
}
