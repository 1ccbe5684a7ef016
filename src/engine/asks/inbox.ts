import { createHash } from 'node:crypto';
import type { Engine } from '../engine.ts';
import { Emitter, type Feed } from '../feeds/feed.ts';
import { isLiveOwner, thisOwner } from '../processes/process-table.ts';
import { sql } from '../store/sql.ts';
import { DAY_MS } from '../text/units.ts';
import { type Answer, type Ask, answerTo, type Question } from './ask.ts';

/** How long a yes that nobody was waiting for stays good. */
const GRANT_MS = DAY_MS;
const KEPT_MS = 30 * DAY_MS;
/** In case a bell is missed, as on a network file system. */
const POLL_MS = 2000;

/** `answered` waits for its asker, `told` has been mentioned to it, and `closed` has been acted on. */
type State = 'open' | 'answered' | 'told' | 'closed';

interface Row {
  id: number;
  project: string;
  question: string;
  asked_at: number;
  waiter: string;
  state: State;
  answer: string | null;
}

export interface Asking {
  session: string;
  signal?: AbortSignal;
  /** Names a matter that several agents may run into at once, so that one answer serves them all. */
  shared?: string;
  /** Asked now and then: whether the question has gone away by itself. */
  isMoot?(): Promise<boolean>;
  waiting?(id: number): void;
}

const askOf = ({ id, project, question, asked_at, waiter }: Row): Ask => ({
  id,
  ...(JSON.parse(question) as Question),
  project,
  askedAt: new Date(asked_at).toISOString(),
  waiting: isLiveOwner(waiter),
});

/** The questions that wait for the person. They are in the database, so any process can answer, now or later. */
export class Inbox {
  /** False where there is nobody to ask, as with `-p`. */
  attended = true;
  /** An ask of this process has begun to wait. */
  readonly raised = new Emitter<Ask>();
  readonly #engine: Engine;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** Waits for the answer. Gives undefined at once if there is nobody to ask. */
  async put(plain: Question, asking: Asking): Promise<Answer | undefined> {
    const { store, secrets, root } = this.#engine;
    asking.signal?.throwIfAborted();
    const question = secrets.fresh().data(plain);
    const subject = createHash('sha256')
      .update(asking.shared ?? JSON.stringify([plain.kind, plain.why, plain.detail, plain.cwd]))
      .digest('hex');
    const earlier = await this.#takeOver(subject);
    if (earlier?.answer) return JSON.parse(earlier.answer);
    if (!this.attended) return undefined;
    const [row] = earlier
      ? [earlier]
      : await store.change<Row>(
          'asks',
          sql`INSERT INTO asks (project, session, subject, question, asked_at, waiter)
              SELECT ${root}, ${asking.session}, ${subject}, ${JSON.stringify(question)}, ${Date.now()}, ${thisOwner()}
              WHERE ${asking.shared ?? null} IS NULL
                 OR NOT EXISTS (SELECT 1 FROM asks WHERE state = 'open' AND project = ${root} AND subject = ${subject})
              RETURNING *`,
          sql`DELETE FROM asks WHERE asked_at < ${Date.now() - KEPT_MS}`,
        );
    if (row) this.raised.emit(askOf(row));
    const [open = row] = row
      ? []
      : await store.query<Row>(
          sql`SELECT * FROM asks WHERE project = ${root} AND subject = ${subject} ORDER BY id DESC`,
        );
    // An ask that was joined may be withdrawn by whoever raised it.
    return (open && (await this.#wait(open.id, asking, row !== undefined))) ?? this.put(plain, asking);
  }

  /** Puts a yes-or-no question once, ever, and does not wait. `accepted` gives the answer. */
  async offer(name: string, question: Omit<Question, 'kind'>): Promise<void> {
    const { store, root } = this.#engine;
    const [row] = await store.change<Row>(
      'asks',
      sql`INSERT INTO asks (project, session, subject, question, asked_at, waiter)
          SELECT ${root}, ${`offer ${name}`}, ${name}, ${JSON.stringify({ ...question, kind: 'offer' })}, ${Date.now()}, ${thisOwner()}
          WHERE NOT EXISTS (SELECT 1 FROM offers WHERE name = ${name}) RETURNING *`,
      sql`INSERT OR IGNORE INTO offers (name) VALUES (${name})`,
    );
    if (row) this.raised.emit(askOf(row));
  }

  /** Undefined until the offer has been answered. */
  async accepted(name: string): Promise<boolean | undefined> {
    const [row] = await this.#engine.store.query<{ accepted: number }>(
      sql`SELECT accepted FROM offers WHERE name = ${name} AND accepted IS NOT NULL`,
    );
    return row && row.accepted === 1;
  }

  async list(project?: string): Promise<Ask[]> {
    const rows = await this.#engine.store.query<Row>(
      sql`SELECT * FROM asks WHERE state = 'open' AND project = coalesce(${project ?? null}, project) ORDER BY id`,
    );
    return rows.map(askOf);
  }

  feed(): Feed<Ask[] | undefined> {
    return this.#engine.store.watch('asks', () => this.list(this.#engine.root));
  }

  async answer(id: number, words: string, reason?: string): Promise<{ ask: Ask; answer: Answer }> {
    const { store, secrets } = this.#engine;
    const [row] = await store.query<Row>(sql`SELECT * FROM asks WHERE id = ${id}`);
    if (!row) throw new Error(`No ask has the id ${id}. It may have been withdrawn.`);
    const ask = askOf(row);
    const answer = secrets.fresh().data(answerTo(ask, words, reason));
    const rules = answer.choice === 'always' ? (ask.always ?? []) : [];
    const isOpen = sql`SELECT 1 FROM asks WHERE id = ${id} AND state = 'open'`;
    const [taken] = await store.change(
      'asks',
      isOpen,
      ...rules.map(
        ({ text, risk }) => sql`INSERT OR IGNORE INTO rules (project, text, risk)
                                SELECT project, ${text}, ${risk} FROM asks WHERE id = ${id} AND state = 'open'`,
      ),
      sql`UPDATE offers SET accepted = ${Number(answer.choice !== 'deny')}
          WHERE name = (SELECT subject FROM asks WHERE id = ${id} AND state = 'open')`,
      sql`UPDATE asks SET state = 'answered', answer = ${JSON.stringify(answer)}, answered_at = ${Date.now()}
          WHERE id = ${id} AND state = 'open'`,
    );
    if (!taken) throw new Error(`Ask ${id} has been answered already.`);
    if (ask.kind === 'offer') store.bells.ring('offers');
    return { ask, answer };
  }

  /** The answers that came for a session after its process had gone. Each is given once. */
  async takeLateAnswers(session: string): Promise<{ ask: Ask; answer: Answer }[]> {
    const { store } = this.#engine;
    const rows = await store.query<Row>(sql`SELECT * FROM asks WHERE state = 'answered' AND session = ${session}`);
    const late = rows.filter(({ waiter }) => !isLiveOwner(waiter));
    const taken = await store.transaction(
      late.map(({ id }) => sql`UPDATE asks SET state = 'told' WHERE id = ${id} AND state = 'answered' RETURNING *`),
    );
    return (taken.flat() as Row[]).map((row) => ({ ask: askOf(row), answer: JSON.parse(row.answer ?? '') }));
  }

  /** The same ask from before a restart: it is waited on again if open, and its yes or reply is used if it has one. */
  async #takeOver(subject: string): Promise<Row | undefined> {
    const { store, root } = this.#engine;
    const rows = await store.query<Row>(
      sql`SELECT * FROM asks WHERE project = ${root} AND subject = ${subject}
          AND (state = 'open' AND ${Number(this.attended)}
            OR state IN ('answered', 'told') AND answer ->> 'choice' IN ('once', 'reply') AND answered_at > ${Date.now() - GRANT_MS})`,
    );
    const left = rows.find(({ waiter }) => !isLiveOwner(waiter));
    if (!left) return undefined;
    const [row] = await store.change<Row>(
      'asks',
      sql`UPDATE asks SET waiter = ${thisOwner()}, state = iif(state = 'open', 'open', 'closed')
          WHERE id = ${left.id} AND waiter = ${left.waiter} RETURNING *`,
    );
    return row;
  }

  async #wait(id: number, { signal, waiting, isMoot }: Asking, isOwn: boolean): Promise<Answer | undefined> {
    const { store } = this.#engine;
    const withdraw = (): Promise<unknown> => store.change('asks', sql`DELETE FROM asks WHERE id = ${id}`);
    let wake = (): void => {};
    const ring = (): void => wake();
    const [stop, poll] = [store.bells.on('asks', ring), setInterval(ring, POLL_MS)];
    signal?.addEventListener('abort', ring);
    waiting?.(id);
    try {
      while (!signal?.aborted) {
        const rung = new Promise<void>((resolve) => {
          wake = resolve;
        });
        const [row] = await store.query<Row>(sql`SELECT answer FROM asks WHERE id = ${id}`);
        if (!row) return undefined;
        if (row.answer) {
          await store.query(sql`UPDATE asks SET state = 'closed' WHERE id = ${id}`);
          return JSON.parse(row.answer);
        }
        if (await isMoot?.()) {
          if (isOwn) await withdraw();
          return { choice: 'moot', text: '' };
        }
        await rung;
      }
      if (this.#engine.isClosing)
        throw new Error(`The user quit before answering. Nothing was done, and ask ${id} still waits.`);
      if (isOwn) await withdraw();
      throw new Error('Stopped while waiting for the user. Nothing was done.');
    } finally {
      stop();
      clearInterval(poll);
      signal?.removeEventListener('abort', ring);
    }
  }
}
