import { Pool, type PoolClient } from 'pg';
import type { Embedded } from '../library/vectors.ts';
import type { Change, MemoryRecord, Neighbour } from '../types.ts';

/** A change as the database has it, with the text that its vector is made from. */
export type Row = Omit<Change, 'project'> & { text: string | null };

const TIMEOUT_MS = 5000;
const FORMAT = 1;
/** Writers take turns, so that revisions become visible in order and a reader's cursor skips none. */
const LOCK = "SELECT pg_advisory_xact_lock(hashtext('custom_pi_records'))";

const TABLES = `
  CREATE TABLE IF NOT EXISTS custom_pi (only_row boolean PRIMARY KEY DEFAULT true, id uuid NOT NULL, format integer NOT NULL);
  INSERT INTO custom_pi VALUES (true, gen_random_uuid(), ${FORMAT}) ON CONFLICT DO NOTHING;
  CREATE TABLE IF NOT EXISTS custom_pi_records (
    project text NOT NULL,
    id text NOT NULL,
    revision bigserial UNIQUE,
    changed_at bigint NOT NULL,
    text text,
    record json,
    PRIMARY KEY (project, id)
  )`;
const VECTOR_TABLE = `
  CREATE EXTENSION IF NOT EXISTS vector;
  CREATE TABLE IF NOT EXISTS custom_pi_vectors (
    project text NOT NULL,
    id text NOT NULL,
    model text NOT NULL,
    text_md5 text NOT NULL,
    embedding vector NOT NULL,
    PRIMARY KEY (project, id, model)
  )`;
const WITH_VECTOR = 'v.project = r.project AND v.id = r.id AND v.model = $2 AND v.text_md5 = md5(r.text)';

const literalOf = (vector: Float32Array): string => `[${vector.join()}]`;

/** The database that machines share records through, with their vectors in pgvector. */
export class Postgres {
  readonly #pool: Pool;
  readonly #clients = new Set<PoolClient>();
  readonly #tables = new Set<string>();

  constructor(connectionString: string) {
    const timeouts = { connectionTimeoutMillis: TIMEOUT_MS, query_timeout: 4 * TIMEOUT_MS };
    this.#pool = new Pool({
      connectionString,
      max: 3,
      allowExitOnIdle: true,
      application_name: 'custom-pi',
      ...timeouts,
    });
    // A connection that drops is replaced, and the query that needed it reports it.
    this.#pool.on('error', () => {});
    this.#pool.on('connect', (client) => this.#clients.add(client.on('error', () => {})));
    this.#pool.on('remove', (client) => this.#clients.delete(client));
  }

  /** Which database this is, and its latest revision. */
  async state(): Promise<{ id: string; latest: number }> {
    await this.#ensure('custom_pi_records', TABLES);
    const [row] = await this.#query<{ id: string; format: number; latest: string }>(
      'SELECT id, format, (SELECT coalesce(max(revision), 0) FROM custom_pi_records) AS latest FROM custom_pi',
    );
    if (row?.format !== FORMAT) throw new Error('its tables were written by a newer custom-pi. Upgrade this one');
    return { id: row.id, latest: Number(row.latest) };
  }

  async changesSince(
    project: string,
    revision: number,
    most: number,
  ): Promise<(Omit<Row, 'text'> & { revision: number })[]> {
    const rows = await this.#query<{ id: string; revision: string; changed_at: string; record: MemoryRecord | null }>(
      'SELECT id, revision, changed_at, record FROM custom_pi_records WHERE project = $1 AND revision > $2 ORDER BY revision LIMIT $3',
      [project, revision, most],
    );
    return rows.map(({ id, record, ...row }) => ({
      id,
      record,
      revision: Number(row.revision),
      changedAt: Number(row.changed_at),
    }));
  }

  /** The later change to each record wins. */
  async send(project: string, rows: Row[]): Promise<void> {
    await this.#locked(async (client) => {
      await client.query(
        `INSERT INTO custom_pi_records AS r (project, id, changed_at, text, record)
         SELECT $1, * FROM unnest($2::text[], $3::bigint[], $4::text[], $5::json[])
         ON CONFLICT (project, id) DO UPDATE
         SET revision = excluded.revision, changed_at = excluded.changed_at, text = excluded.text, record = excluded.record
         WHERE r.changed_at < excluded.changed_at`,
        [
          ...[project, rows.map(({ id }) => id), rows.map(({ changedAt }) => changedAt)],
          // PostgreSQL's text cannot hold a NUL.
          ...[
            rows.map(({ text }) => text?.replaceAll('\0', ' ') ?? null),
            rows.map(({ record }) => record && JSON.stringify(record)),
          ],
        ],
      );
      const deleted = rows.flatMap(({ id, record }) => (record ? [] : id));
      if (deleted.length && (await client.query("SELECT to_regclass('custom_pi_vectors') AS name")).rows[0].name) {
        await client.query('DELETE FROM custom_pi_vectors WHERE project = $1 AND id = ANY ($2)', [project, deleted]);
      }
    });
  }

  async missing(
    projects: string[],
    model: string,
    size: number | undefined,
    most: number,
  ): Promise<{ id: string; text: string }[]> {
    await this.#ensure('custom_pi_vectors', VECTOR_TABLE);
    return this.#query(
      `SELECT id, text FROM custom_pi_records r WHERE project = ANY ($1) AND text IS NOT NULL AND NOT EXISTS
         (SELECT FROM custom_pi_vectors v WHERE ${WITH_VECTOR} AND ($3::integer IS NULL OR vector_dims(embedding) = $3)) LIMIT $4`,
      [projects, model, size, most],
    );
  }

  async put(projects: string[], model: string, embedded: Embedded[]): Promise<void> {
    await this.#query(
      `INSERT INTO custom_pi_vectors SELECT project, id, $2, md5(text), embedding::vector
       FROM unnest($3::text[], $4::text[], $5::text[]) AS given (id, text, embedding) JOIN custom_pi_records USING (id, text)
       WHERE project = ANY ($1)
       ON CONFLICT (project, id, model) DO UPDATE SET text_md5 = excluded.text_md5, embedding = excluded.embedding`,
      [
        projects,
        model,
        embedded.map(({ id }) => id),
        embedded.map(({ text }) => text),
        embedded.map(({ vector }) => literalOf(vector)),
      ],
    );
  }

  /** An exact scan: an approximate index loses rows to the filter by project. */
  async nearest(projects: string[], model: string, vector: Float32Array, most: number): Promise<Neighbour[]> {
    await this.#ensure('custom_pi_vectors', VECTOR_TABLE);
    return this.#query(
      `SELECT r.id, 1 - (embedding <=> $3) AS similarity FROM custom_pi_records r JOIN custom_pi_vectors v ON ${WITH_VECTOR}
       WHERE r.project = ANY ($1) AND vector_dims(embedding) = $4 ORDER BY embedding <=> $3 LIMIT $5`,
      [projects, model, literalOf(vector), vector.length, most],
    );
  }

  /** At once, even if the server has stopped answering. */
  close(): void {
    for (const client of this.#clients) client.connection.stream.destroy();
    this.#pool.end().catch(() => {});
  }

  async #query<Result>(text: string, values?: unknown[]): Promise<Result[]> {
    try {
      return (await this.#pool.query(text, values)).rows;
    } catch (error) {
      // The database may have been replaced by an empty one.
      this.#tables.clear();
      throw error;
    }
  }

  /** Looks first, so that a role that may not create tables can use those that are there. */
  async #ensure(table: string, creation: string): Promise<void> {
    if (this.#tables.has(table)) return;
    const [found] = await this.#query<{ name: string | null }>('SELECT to_regclass($1) AS name', [table]);
    if (!found?.name) await this.#locked((client) => client.query(creation));
    this.#tables.add(table);
  }

  async #locked(work: (client: PoolClient) => Promise<unknown>): Promise<void> {
    const client = await this.#pool.connect();
    try {
      // A machine that goes to sleep here must not hold the others up.
      await client.query(`BEGIN; SET LOCAL idle_in_transaction_session_timeout = ${2 * TIMEOUT_MS}; ${LOCK}`);
      await work(client);
      await client.query('COMMIT');
      client.release();
    } catch (error) {
      client.release(true);
      throw error;
    }
  }
}
