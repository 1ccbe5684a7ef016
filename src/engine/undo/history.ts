import type { Database } from 'better-sqlite3';
import type { Change, Checkpoint, Doubt, Turn, TurnInfo } from './types.ts';

interface ChangeRow {
  path: string;
  agent: string;
  before: string | null;
  after: string | null;
  doubt: Doubt;
}

const changeOf = ({ path, agent, before, after, doubt }: ChangeRow): Change => ({
  path,
  agent,
  before: JSON.parse(before ?? 'null'),
  after: JSON.parse(after ?? 'null'),
  doubt,
});

/** The tables of turns, their changes and checkpoints. */
export class History {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  #all<Row>(sql: string, ...values: unknown[]): Row[] {
    return this.#database.prepare<unknown[], Row>(sql).all(...values);
  }

  turn(id: number): Turn {
    const [turn] = this.#all<Turn>('SELECT * FROM turns WHERE id = ?', id);
    if (!turn) throw new Error(`No turn has the id ${id}. change_list names them.`);
    return turn;
  }

  /** The latest first. */
  turns(project: string, limit: number): Turn[] {
    const sql = "SELECT * FROM turns WHERE project = ? AND kind IN ('work', 'restore') ORDER BY id DESC LIMIT ?";
    return this.#all(sql, project, limit);
  }

  /** The turn that an undo or a redo is about: the session's own latest, or else the project's. */
  latest(project: string, session: string, kinds: Turn['kind'][]): Turn | undefined {
    const sql = `SELECT * FROM turns WHERE project = ? AND NOT reverted AND kind IN (SELECT value FROM json_each(?))
                 AND (session = ? OR NOT EXISTS (SELECT 1 FROM turns WHERE project = ? AND session = ? AND session != '') OR kind = 'undo')
                 ORDER BY id DESC LIMIT 1`;
    return this.#all<Turn>(sql, project, JSON.stringify(kinds), session, project, session)[0];
  }

  changesOf(turn: number): Change[] {
    return this.#all<ChangeRow>('SELECT * FROM changes WHERE turn = ? ORDER BY id', turn).map(changeOf);
  }

  get lastChange(): number {
    return this.#all<{ id: number | null }>('SELECT max(id) AS id FROM changes')[0]?.id ?? 0;
  }

  changesAfter(id: number): Change[] {
    return this.#all<ChangeRow>('SELECT * FROM changes WHERE id > ? ORDER BY id', id).map(changeOf);
  }

  /** Adds to the prompt's turn, unless that has been undone. Anything but work is a turn of its own. */
  record(
    project: string,
    kind: Turn['kind'],
    info: TurnInfo & { at?: number },
    changes: Change[],
    reverts: number | null = null,
  ): number {
    const { session, entry, agent, task, at = Date.now() } = info;
    const insert = this.#database.prepare(
      'INSERT INTO changes (turn, agent, path, before, after, doubt) VALUES (?, ?, ?, ?, ?, ?)',
    );
    const add = this.#database.transaction(() => {
      const same =
        "SELECT id FROM turns WHERE project = ? AND session = ? AND entry = ? AND kind = 'work' AND NOT reverted";
      const created = `INSERT INTO turns (project, kind, session, entry, agent, task, at, reverts)
                       VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING id`;
      const [open] = kind === 'work' && entry ? this.#all<Turn>(same, project, session, entry) : [];
      const { id } = open ?? (this.#all(created, project, kind, session, entry, agent, task, at, reverts)[0] as Turn);
      for (const { agent, path, before, after, doubt } of changes) {
        insert.run(id, agent, path, before && JSON.stringify(before), after && JSON.stringify(after), doubt);
      }
      return id;
    });
    return add.immediate();
  }

  setReverted(id: number, reverted: boolean): void {
    this.#database.prepare('UPDATE turns SET reverted = ? WHERE id = ?').run(Number(reverted), id);
  }

  checkpoints(project: string): Checkpoint[] {
    return this.#all('SELECT * FROM checkpoints WHERE project = ? ORDER BY id DESC', project);
  }

  checkpoint(id: number): Checkpoint {
    const [checkpoint] = this.#all<Checkpoint>('SELECT * FROM checkpoints WHERE id = ?', id);
    if (!checkpoint) throw new Error(`No checkpoint has the id ${id}.`);
    return checkpoint;
  }

  addCheckpoint(checkpoint: Omit<Checkpoint, 'id' | 'at'>): Checkpoint {
    const sql = `INSERT INTO checkpoints (project, label, automatic, session_file, entry, manifest, at)
                 VALUES (:project, :label, :automatic, :session_file, :entry, :manifest, :at) RETURNING *`;
    return this.#all(sql, { ...checkpoint, at: Date.now() })[0] as Checkpoint;
  }
}
