import type { Engine } from '../../engine.ts';
import { inTurns } from '../../patience.ts';
import { settingWithSecrets } from '../../vault/references.ts';
import { searchText } from '../drafts.ts';
import type { Embedded, Space } from '../library/vectors.ts';
import { digest } from '../statement.ts';
import { GLOBAL, type Neighbour, type Place } from '../types.ts';
import { embed } from './embedder.ts';
import { Outage } from './outage.ts';
import type { Postgres } from './postgres.ts';
import { sharedNameOf } from './shared-name.ts';

/** Where vectors are kept: sqlite-vec, or pgvector. */
interface VectorStore {
  missing(size: number | undefined, most: number): Promise<{ id: string; text: string }[]>;
  put(embedded: Embedded[]): Promise<void>;
  nearest(vector: Float32Array, most: number): Promise<Neighbour[]>;
}

const PAGE = 500;
const BATCH = 32;
const MOST_NEIGHBOURS = 100;
const RETRY_MS = 15_000;

/** The parts of one project's memory that need a network: embeddings and PostgreSQL. Neither ever fails a call. */
export class Remote {
  readonly sharing: Outage;
  readonly embedding: Outage;
  /** Sends this machine's changes and takes the others'. True if that worked. */
  readonly exchange = inTurns(() => this.#exchangeOrRetry());
  /** Embeds what has no vector of the present model. */
  readonly embedMissing = inTurns(() => this.embedding.attempt(() => this.#embedMissing()));
  readonly #engine: Engine;
  readonly #place: Place;
  readonly #settings: Engine['settings']['values']['memory'];
  readonly #closing = new AbortController();
  #opened: { postgres: Postgres; names: Map<string, string> } | undefined;
  #vectorSize: number | undefined;
  #retry: NodeJS.Timeout | undefined;

  constructor(engine: Engine, place: Place) {
    [this.#engine, this.#place, this.#settings] = [engine, place, engine.settings.values.memory];
    const warn = (text: string): void =>
      void (this.#closing.signal.aborted || engine.warnings.add(engine.secrets.fresh().text(text)));
    this.sharing = new Outage((fault) =>
      warn(`PostgreSQL: ${fault}. Records are kept on this machine, and shared when it answers.`),
    );
    this.embedding = new Outage((fault) => warn(`${fault}. Memory is searched by its words alone meanwhile.`));
  }

  /** After a write. True once PostgreSQL has it. */
  async publish(): Promise<boolean> {
    const isShared = await this.exchange();
    await this.embedMissing();
    return isShared;
  }

  /** The facts closest in meaning to a query, once all that is shared has arrived. */
  async nearest(query: string): Promise<Neighbour[]> {
    const { url, min_similarity } = this.#settings.embeddings;
    const embedded =
      url && query.trim()
        ? this.embedding.attempt(() => embed(this.#engine, [query], this.#closing.signal))
        : undefined;
    const [[vector] = []] = await Promise.all([embedded, this.exchange()]);
    if (!vector) return [];
    // A model that was swapped under the same name shows only in this.
    this.#vectorSize = vector.length;
    await this.embedMissing();
    const found = await this.embedding.attempt(() =>
      Promise.all(this.#stores().map((store) => store.nearest(vector, MOST_NEIGHBOURS))),
    );
    return (found?.flat() ?? [])
      .filter(({ similarity }) => similarity >= min_similarity)
      .sort((a, b) => b.similarity - a.similarity);
  }

  close(): void {
    this.#closing.abort();
    clearTimeout(this.#retry);
    this.#opened?.postgres.close();
  }

  async #exchangeOrRetry(): Promise<boolean> {
    if (!this.#settings.postgres_url || this.#closing.signal.aborted) return false;
    clearTimeout(this.#retry);
    const worked = await this.sharing.attempt(() => this.#exchange().then(() => true));
    if (!worked && !this.#closing.signal.aborted) this.#retry = setTimeout(() => void this.publish(), RETRY_MS).unref();
    return worked ?? false;
  }

  async #open(): Promise<{ postgres: Postgres; names: Map<string, string> }> {
    const { vault, secrets } = this.#engine;
    const url = settingWithSecrets('memory.postgres_url', this.#settings.postgres_url, vault);
    if (!/^postgres(ql)?:\/\//.test(url)) throw new Error('memory.postgres_url must start with postgres://');
    secrets.learn('POSTGRES_PASSWORD', URL.parse(url)?.password ?? '');
    const { project } = this.#place;
    const [{ Postgres }, name] = await Promise.all([import('./postgres.ts'), sharedNameOf(project)]);
    this.#closing.signal.throwIfAborted();
    return {
      postgres: new Postgres(url),
      names: new Map([
        [GLOBAL, GLOBAL],
        [project, name],
      ]),
    };
  }

  async #exchange(): Promise<void> {
    const { thread, bells } = this.#engine.store;
    this.#opened ??= await this.#open();
    const { postgres, names } = this.#opened;
    const { id, latest } = await postgres.state();
    for (const [project, name] of names) {
      let revision = await thread.call('linkReplica', { project, server: `${id} ${name}`, latest });
      while (revision < latest) {
        const rows = await postgres.changesSince(name, revision, PAGE);
        revision = Math.max(rows.at(-1)?.revision ?? 0, rows.length < PAGE ? latest : 0);
        await thread.call('receiveChanges', { project, changes: rows.map((row) => ({ ...row, project })), revision });
        if (rows.length) bells.ring('memory');
      }
      for (let sent = PAGE; sent === PAGE; ) {
        const changes = await thread.call('owedChanges', { project, most: PAGE });
        sent = changes.length;
        if (!sent) break;
        // A machine's own paths mean nothing to the others.
        const rows = changes.map(({ record, ...change }) => ({
          ...change,
          record: record && { ...record, project: name },
          text: record && searchText(record),
        }));
        await postgres.send(name, this.#engine.secrets.fresh().data(rows));
        await thread.call('changesSent', changes);
      }
    }
  }

  /** With PostgreSQL, the vectors of records are there. Triplets and theirs stay on this machine. */
  #stores(): VectorStore[] {
    const { thread } = this.#engine.store;
    const { postgres_url, embeddings } = this.#settings;
    // Two servers may give one name to different models.
    const model = `${embeddings.model} ${digest(embeddings.url).slice(0, 8)}`;
    const space: Space = { place: this.#place, model, kinds: postgres_url ? ['triplet'] : ['record', 'triplet'] };
    const local: VectorStore = {
      missing: (size, most) => thread.call('missingVectors', { space, size, most }),
      put: (embedded) => thread.call('putVectors', { space, embedded }),
      nearest: (vector, most) => thread.call('nearestVectors', { space, vector, most }),
    };
    if (!this.#opened || this.sharing.fault) return [local];
    const [{ postgres }, projects] = [this.#opened, [...this.#opened.names.values()]];
    const shared: VectorStore = {
      missing: (size, most) => postgres.missing(projects, model, size, most),
      put: (embedded) => postgres.put(projects, model, embedded),
      nearest: (vector, most) => postgres.nearest(projects, model, vector, most),
    };
    return [local, shared];
  }

  async #embedMissing(): Promise<void> {
    for (const store of this.#settings.embeddings.url ? this.#stores() : []) {
      // Once each, so that a vector which does not stick cannot run up a bill.
      const tried = new Set<string>();
      for (;;) {
        this.#closing.signal.throwIfAborted();
        const missing = (await store.missing(this.#vectorSize, BATCH)).filter(
          ({ id }) => !tried.has(id) && tried.add(id),
        );
        if (missing.length === 0) break;
        const vectors = await embed(
          this.#engine,
          missing.map(({ text }) => text),
          this.#closing.signal,
        );
        this.#vectorSize = vectors[0]?.length;
        await store.put(missing.map((fact, index) => ({ ...fact, vector: vectors[index] as Float32Array })));
      }
    }
  }
}
