import { createRequire } from 'node:module';
import type { Statements } from '../../store/statements.ts';
import { searchText } from '../drafts.ts';
import type { Fact, Neighbour, Place } from '../types.ts';
import type { Facts } from './facts.ts';

export interface Space {
  place: Place;
  /** Vectors of different models are never compared. */
  model: string;
  kinds: Fact['kind'][];
}

export interface Embedded {
  id: string;
  /** What was embedded. The fact may have been edited meanwhile. */
  text: string;
  vector: Float32Array;
}

const bytesOf = (vector: Float32Array): Buffer => Buffer.from(vector.buffer, vector.byteOffset, vector.byteLength);
const IN_SPACE = 'project IN (?, ?) AND kind IN (SELECT value FROM json_each(?))';

/** The vectors of facts, in the local database. */
export class Vectors {
  readonly #sql: Statements;
  readonly #facts: Facts;

  constructor(sql: Statements, facts: Facts) {
    [this.#sql, this.#facts] = [sql, facts];
    createRequire(import.meta.filename)('sqlite-vec').load(sql.database);
  }

  /** Facts with no vector of this model, or of this size if that is known. */
  missing({ place, model, kinds }: Space, size: number | undefined, most: number): { id: string; text: string }[] {
    const facts = this.#facts.where(
      `number IN (SELECT number FROM memories WHERE ${IN_SPACE} AND NOT EXISTS
         (SELECT 1 FROM vectors WHERE memory = number AND model = ? AND size = coalesce(?, size)) LIMIT ?)`,
      ...[...this.#facts.seenFrom(place), JSON.stringify(kinds), model, size ?? null, most],
    );
    return facts.map((fact) => ({ id: fact.id, text: searchText(fact) }));
  }

  put({ model, place }: Space, embedded: Embedded[]): void {
    this.#sql.writing(() => {
      for (const { id, text, vector } of embedded) {
        const fact = this.#facts.seen(id, place);
        if (!fact || searchText(fact) !== text) continue;
        const insert =
          'INSERT OR REPLACE INTO vectors SELECT number, ?, ?, ? FROM memories WHERE project IN (?, ?) AND id = ?';
        this.#sql.run(insert, model, vector.length, bytesOf(vector), ...this.#facts.seenFrom(place), id);
      }
    });
  }

  nearest({ place, model, kinds }: Space, vector: Float32Array, most: number): Neighbour[] {
    return this.#sql.rows(
      `SELECT id, 1 - vec_distance_cosine(vector, ?) AS similarity FROM memories JOIN vectors ON memory = number
       WHERE ${IN_SPACE} AND model = ? AND size = ? ORDER BY similarity DESC LIMIT ?`,
      ...[bytesOf(vector), ...this.#facts.seenFrom(place), JSON.stringify(kinds), model, vector.length, most],
    );
  }
}
