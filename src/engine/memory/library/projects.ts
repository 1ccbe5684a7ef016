import { Shelf } from '../../search/shelf.ts';
import type { Statements } from '../../store/statements.ts';
import type { Kind } from '../types.ts';

/** Gives each project a short number, and a shelf for each kind of memory. */
export class Projects {
  readonly #sql: Statements;
  readonly #shelves = new Map<string, Shelf>();

  constructor(sql: Statements) {
    this.#sql = sql;
  }

  /** Zero for one that has nothing yet. */
  idOf(path: string): number {
    return this.#sql.value<number>('SELECT id FROM projects WHERE path = ?', path) ?? 0;
  }

  register(path: string): number {
    if (!this.idOf(path)) this.#sql.run('INSERT OR IGNORE INTO projects (path) VALUES (?)', path);
    return this.idOf(path);
  }

  shelf(project: number, kind: Kind): Shelf {
    const name = `${project}${kind[0]}`;
    const shelf =
      this.#shelves.get(name) ?? new Shelf(this.#sql, kind === 'chat' ? 'chat_terms' : 'memory_terms', name);
    this.#shelves.set(name, shelf);
    return shelf;
  }
}
