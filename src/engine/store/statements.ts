import type { Database, Statement } from 'better-sqlite3';
import type { SqlValue } from './sql.ts';

/** The database as the worker's own code uses it. Each statement is compiled once. */
export class Statements {
  readonly database: Database;
  readonly #compiled = new Map<string, Statement<SqlValue[]>>();

  constructor(database: Database) {
    this.database = database;
  }

  prepared(sql: string): Statement<SqlValue[]> {
    const statement = this.#compiled.get(sql) ?? this.database.prepare(sql);
    this.#compiled.set(sql, statement);
    return statement;
  }

  /** Gives how many rows it changed. */
  run(sql: string, ...values: SqlValue[]): number {
    return this.prepared(sql).run(...values).changes;
  }

  rows<Row>(sql: string, ...values: SqlValue[]): Row[] {
    return this.prepared(sql).all(...values) as Row[];
  }

  /** The first column of each row. */
  values<Value>(sql: string, ...values: SqlValue[]): Value[] {
    return this.prepared(sql)
      .pluck()
      .all(...values) as Value[];
  }

  value<Value>(sql: string, ...values: SqlValue[]): Value | undefined {
    return this.values<Value>(sql, ...values)[0];
  }

  /** Takes the write lock first, because a reader that turns writer cannot wait for it. */
  writing<Result>(work: () => Result): Result {
    return this.database.transaction(work).immediate();
  }

  reading<Result>(work: () => Result): Result {
    return this.database.transaction(work).deferred();
  }
}
