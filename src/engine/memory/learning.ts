import { spawn } from 'node:child_process';
import { join } from 'node:path';
import type { Engine } from '../engine.ts';
import { claim } from '../lock.ts';
import { LAUNCHER } from '../paths.ts';
import { sql } from '../store/sql.ts';
import { DAY_MS, formatDollars } from '../text/units.ts';
import type { Lesson } from './extraction.ts';

export type Consent = 'on' | 'off' | 'undecided';

const OFFER = 'learning';
/** What has waited longer than this is old history, which no model is paid to read. */
const FRESH_MS = 7 * DAY_MS;
const MOST_QUEUED = 500;
const AFTER_QUIT_MS = 60_000;

/** The queue of what may be worth learning, and when a model may be set to it. */
export class Learning {
  readonly #engine: Engine;
  readonly #closing = new AbortController();
  #timer: NodeJS.Timeout | undefined;
  /** Whether there was work and consent when last looked at, which is all that quitting has time to know. */
  #isOwed = false;
  #isRunning = false;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  async consent(): Promise<Consent> {
    const { settings, inbox } = this.#engine;
    const { learn } = settings.values.memory;
    if (learn !== 'ask') return learn;
    const accepted = await inbox.accepted(OFFER);
    return accepted === undefined ? 'undecided' : accepted ? 'on' : 'off';
  }

  async queued(): Promise<{ count: number; oldest: number }> {
    const { store, memory } = this.#engine;
    const [queue] = await store.query<{ count: number; oldest: number }>(
      sql`SELECT count(*) AS count, min(at) AS oldest FROM lessons WHERE project = ${memory.place.project} AND at > ${Date.now() - FRESH_MS}`,
    );
    return queue ?? { count: 0, oldest: 0 };
  }

  async enqueue(lessons: Lesson[]): Promise<void> {
    const { store, memory, settings } = this.#engine;
    const { project } = memory.place;
    const { learn } = settings.values.memory;
    if (learn === 'off' || lessons.length === 0) return;
    const isWanted = sql`SELECT accepted FROM offers WHERE name = ${OFFER} AND ${learn} = 'ask'`;
    // In one request, sent at once, because the program may be about to quit.
    const [[offer]] = (await store.transaction([
      isWanted,
      ...lessons.map(
        (
          lesson,
        ) => sql`INSERT INTO lessons (project, at, body) SELECT ${project}, ${lesson.at}, ${JSON.stringify(lesson)}
                        WHERE NOT EXISTS (SELECT 1 FROM offers WHERE name = ${OFFER} AND ${learn} = 'ask' AND accepted = 0)`,
      ),
      sql`DELETE FROM lessons WHERE at < ${Date.now() - FRESH_MS}
          OR id IN (SELECT id FROM lessons WHERE project = ${project} ORDER BY id DESC LIMIT -1 OFFSET ${MOST_QUEUED})`,
    ])) as [{ accepted: number | null }[]];
    this.#isOwed ||= learn === 'on' || offer?.accepted === 1;
    this.#schedule();
  }

  /** Learns what waits if that is allowed, and otherwise offers to once something has waited for a whole interval. */
  async attend(): Promise<void> {
    const { store, memory, inbox, settings } = this.#engine;
    try {
      const [{ count, oldest }, consent] = await Promise.all([this.queued(), this.consent()]);
      this.#isOwed = count > 0 && consent === 'on';
      if (count === 0) return;
      if (consent === 'on') await this.run(this.#closing.signal);
      else if (consent === 'off') await store.query(sql`DELETE FROM lessons WHERE project = ${memory.place.project}`);
      else if (Date.now() - oldest < this.#intervalMs - 100) this.#schedule();
      else if (inbox.attended) await inbox.offer(OFFER, offerAt(settings.values.budget.learning_usd));
    } catch (error) {
      memory.report(error);
    }
    if (this.#isOwed) this.#schedule();
  }

  /** Gives how many triplets were learned, or undefined if this project's queue is being worked on already. */
  async run(signal: AbortSignal, model = ''): Promise<number | undefined> {
    const { agentDir, memory, settings, store } = this.#engine;
    if (this.#isRunning) return undefined;
    const release = claim(agentDir, join(memory.place.project, OFFER));
    if (!release) return undefined;
    this.#isRunning = true;
    try {
      const { study } = await import('./study.ts');
      await store.query(sql`DELETE FROM lessons WHERE at < ${Date.now() - FRESH_MS}`);
      const learned = await study(
        this.#engine,
        settings.values.memory.model || model,
        AbortSignal.any([signal, this.#closing.signal]),
      );
      this.#isOwed = false;
      return learned;
    } finally {
      this.#isRunning = false;
      release();
    }
  }

  /** What a program that has quit left for this one to do. Whatever it cannot finish waits for the next start. */
  async finishUp(model: string | undefined, signal: AbortSignal): Promise<void> {
    if ((await this.consent()) === 'on')
      await this.run(AbortSignal.any([signal, AbortSignal.timeout(AFTER_QUIT_MS)]), model);
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#closing.abort();
  }

  /** Quitting never waits on a model: the last batch goes to a process that outlives this one by a minute at most. */
  handOver(): void {
    const { agentDir, agents, project } = this.#engine;
    const model = agents.conversation?.session?.model;
    if (!this.#isOwed || !model) return;
    this.#isOwed = false;
    const args = [LAUNCHER, '--learn', `${model.provider}/${model.id}`, project.trusted ? '--approve' : '--no-approve'];
    const env = { ...process.env, PI_CODING_AGENT_DIR: agentDir };
    spawn(process.execPath, args, { cwd: project.cwd, env, stdio: 'ignore', detached: true })
      .on('error', () => {})
      .unref();
  }

  get #intervalMs(): number {
    return this.#engine.settings.values.memory.learn_seconds * 1000;
  }

  #schedule(): void {
    if (this.#closing.signal.aborted) return;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      void this.attend();
    }, this.#intervalMs).unref();
  }
}

function offerAt(cap: number): { asker: string; why: string; detail: string } {
  const limit = Number.isFinite(cap)
    ? `It spends at most ${formatDollars(cap)} a day.`
    : 'Your settings put no cap on it.';
  return {
    asker: 'Memory',
    why: 'Learn facts from your conversations in the background?',
    detail: `Every few minutes your model would read what was just said and what tools printed, in any project, and keep the lasting facts in /triplets. ${limit} Old sessions are never sent.\n\nYou are asked once. The setting memory.learn changes it later.`,
  };
}
