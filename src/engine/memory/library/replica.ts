import type { Statements } from '../../store/statements.ts';
import { newId } from '../drafts.ts';
import type { Change, MemoryRecord } from '../types.ts';
import type { Facts } from './facts.ts';
import type { Projects } from './projects.ts';

export interface Link {
  project: string;
  /** Which database, and the project's name in it. With another, everything is exchanged again. */
  server: string;
  /** That database's latest revision, which goes back if it is restored from a backup. */
  latest: number;
}

/** This machine's side of sharing records: its copy of them, and the changes that it has yet to send. */
export class Replica {
  readonly #sql: Statements;
  readonly #projects: Projects;
  readonly #facts: Facts;

  constructor(sql: Statements, projects: Projects, facts: Facts) {
    [this.#sql, this.#projects, this.#facts] = [sql, projects, facts];
  }

  /** Gives the revision that the copy is up to. */
  link({ project: path, server, latest }: Link): number {
    const known = 'SELECT revision FROM projects WHERE path = ? AND shared_with = ? AND revision <= ?';
    return (
      this.#sql.value<number>(known, path, server, latest) ??
      this.#sql.writing(() => {
        const project = this.#projects.register(path);
        this.#sql.run('UPDATE projects SET shared_with = ?, revision = 0 WHERE id = ?', server, project);
        this.#sql.run(
          "INSERT OR IGNORE INTO outbox SELECT project, id, updated_at FROM memories WHERE project = ? AND kind = 'record'",
          project,
        );
        return 0;
      })
    );
  }

  owed(project: string, most: number): Change[] {
    const query = 'SELECT id, changed_at AS changedAt FROM outbox WHERE project = ? LIMIT ?';
    return this.#sql.reading(() =>
      this.#sql.rows<Pick<Change, 'id' | 'changedAt'>>(query, this.#projects.idOf(project), most).map((row) => ({
        ...row,
        project,
        record: (this.#facts.get({ id: row.id, project }) as MemoryRecord) ?? null,
      })),
    );
  }

  sent(changes: Change[]): void {
    const settle = 'DELETE FROM outbox WHERE project = ? AND id = ? AND changed_at = ?';
    this.#sql.writing(() =>
      changes.map(({ project, id, changedAt }) => this.#sql.run(settle, this.#projects.idOf(project), id, changedAt)),
    );
  }

  /** The later change wins, and the wording that loses can be restored. */
  receive(project: string, changes: Change[], revision: number): void {
    const owner = this.#projects.idOf(project);
    this.#sql.writing(() => {
      for (const { id, changedAt, record } of changes) {
        const own = this.#facts.get({ id, project });
        const owed = this.#sql.value<number>('SELECT changed_at FROM outbox WHERE project = ? AND id = ?', owner, id);
        if ((owed ?? Date.parse(own?.updatedAt ?? '')) > changedAt) continue;
        const isLost = own && (record ? record.text !== own.text : owed !== undefined);
        if (isLost) this.#facts.setAside({ ...own, id: newId() }, record ? 'edited' : 'deleted', record ?? undefined);
        if (record) this.#facts.put({ ...record, project }, false);
        else if (own) this.#facts.remove(own, null);
        this.#sql.run('DELETE FROM outbox WHERE project = ? AND id = ?', owner, id);
      }
      this.#sql.run('UPDATE projects SET revision = max(revision, ?) WHERE path = ?', revision, project);
    });
  }
}
