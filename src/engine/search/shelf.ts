import type { Statements } from '../store/statements.ts';
import { indexTermsOf } from './terms.ts';

/** The full-text tables. Texts whose ids could clash go in different ones. */
export type IndexName = 'memory_terms' | 'chat_terms';

/** Counting a common term takes a while, so the count is kept until its shelf has grown or shrunk by this share. */
const DRIFT = 0.1;
const PAGES_A_STEP = 50;

/**
 * Texts that are searched together, such as one project's chat. Each term is stored behind its shelf's name,
 * so a search never reads another project's postings, and takes no longer for their being there.
 */
export class Shelf {
  readonly #sql: Statements;
  readonly #index: IndexName;
  readonly #name: string;
  readonly #counts = new Map<string, number>();
  #countedAt = 0;

  constructor(sql: Statements, index: IndexName, name: string) {
    [this.#sql, this.#index, this.#name] = [sql, index, name];
  }

  get size(): number {
    const size = this.#sql.value<number>('SELECT size FROM shelves WHERE name = ?', this.#name) ?? 0;
    if (Math.abs(size - this.#countedAt) > DRIFT * size) {
      this.#counts.clear();
      this.#countedAt = size;
    }
    return size;
  }

  /** A text as `add` takes it. This is the slow half, and needs no lock. */
  prepare(text: string): string {
    return indexTermsOf(text).replaceAll(' ', ` ${this.#name}_`);
  }

  add(texts: { id: number; prepared: string }[]): void {
    const insert = this.#sql.prepared(`INSERT INTO ${this.#index} (rowid, terms) VALUES (?, ?)`);
    for (const { id, prepared } of texts) insert.run(BigInt(id), prepared);
    this.#resize(texts.length);
  }

  remove(ids: number[]): void {
    for (const id of ids) this.#sql.run(`DELETE FROM ${this.#index} WHERE rowid = ?`, BigInt(id));
    this.#resize(-ids.length);
  }

  /** The ids of the texts with all of the terms, ascending. With `most`, only the highest. */
  idsWith(terms: string[], most?: number): number[] {
    const match = terms.map((term) => `"${this.#name}_${term}"`).join(' ');
    const found = `FROM ${this.#index} WHERE ${this.#index} MATCH ?`;
    // One string is far quicker to hand over than a row for each id.
    const query = most
      ? `SELECT json_group_array(id) FROM (SELECT rowid AS id ${found} ORDER BY rowid DESC LIMIT ${most})`
      : `SELECT json_group_array(rowid) ${found}`;
    const ids: number[] = JSON.parse(this.#sql.value<string>(query, match) ?? '[]');
    return most ? ids.reverse() : ids;
  }

  isKnownAsCommon(term: string): boolean {
    return this.#counts.has(term);
  }

  /** About how many texts have a term that is known to be common. */
  count(term: string): number {
    const query = `SELECT doc FROM ${this.#index}_counts WHERE term = ?`;
    const count = this.#counts.get(term) ?? this.#sql.value<number>(query, `${this.#name}_${term}`) ?? 0;
    this.#counts.set(term, count);
    return count;
  }

  /** The first few terms that begin like this one. */
  completions(term: string, most: number): string[] {
    const query = `SELECT term FROM ${this.#index}_counts WHERE term > ? AND term < ? LIMIT ${most}`;
    const start = `${this.#name}_${term}`;
    return this.#sql.values<string>(query, start, `${start}{`).flatMap((found) => {
      return found.startsWith(start) ? found.slice(this.#name.length + 1) : [];
    });
  }

  /** One short step of merging the index's segments, each of which costs every term a seek. False when done. */
  compact(): boolean {
    const changes = (): number => this.#sql.value<number>('SELECT total_changes()') ?? 0;
    const before = changes();
    this.#sql.run(`INSERT INTO ${this.#index} (${this.#index}, rank) VALUES ('merge', -${PAGES_A_STEP})`);
    return changes() - before > 1;
  }

  #resize(by: number): void {
    this.#sql.run(
      'INSERT INTO shelves VALUES (?, ?) ON CONFLICT DO UPDATE SET size = size + excluded.size',
      this.#name,
      by,
    );
  }
}
