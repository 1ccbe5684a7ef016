import { Agent } from '../agents/agent.ts';
import { dayOf } from '../budget/ledger.ts';
import type { Engine } from '../engine.ts';
import { BadAnswer, submission } from '../pi/submit.ts';
import { sql } from '../store/sql.ts';
import { formatDollars } from '../text/units.ts';
import { scrubKeys } from '../vault/key-patterns.ts';
import { draftsFrom, INSTRUCTIONS, type Lesson, requestFor, SUBMIT } from './extraction.ts';
import type { Place, Triplet } from './types.ts';

type Queued = Lesson & { id: number };

const LEARNER = 'learning';
const BATCH = 8;
const KNOWN_EACH = 4;
const MOST_ATTEMPTS = 3;

/** The oldest few of one kind, so that a tool's output cannot pass its words off as the user's. */
async function nextBatch({ store }: Engine, { project }: Place): Promise<Queued[]> {
  const rows = await store.query<{ id: number; body: string }>(
    sql`SELECT id, body FROM lessons WHERE project = ${project} ORDER BY id LIMIT 50`,
  );
  const lessons = rows.map(({ id, body }): Queued => ({ ...JSON.parse(body), id }));
  return lessons.filter(({ source }) => source.by === lessons[0]?.source.by).slice(0, BATCH);
}

async function knownAbout({ store }: Engine, place: Place, lessons: Lesson[]): Promise<Triplet[]> {
  const searches = lessons.map(({ text }) =>
    store.thread.call('findMemories', { place, query: text, kinds: ['triplet'], limit: KNOWN_EACH }),
  );
  return [...new Map((await Promise.all(searches)).flat().map((hit) => [hit.id, hit as Triplet])).values()];
}

/** Learns from a project's queue until it is empty, and gives how many triplets that stored. Throws at a cap. */
export async function study(engine: Engine, model: string, signal: AbortSignal): Promise<number> {
  const { store, budget, memory, settings, secrets } = engine;
  const { place } = memory;
  const agent = new Agent(engine, { name: LEARNER, cwd: place.root });
  const cap = settings.values.budget.learning_usd;

  async function mayCall(): Promise<void> {
    await budget.refuseAtCap(agent);
    if (budget.usedBy(await budget.ledger.total('agent', LEARNER, dayOf())) < cap) return;
    throw new Error(
      `Learning has used its ${formatDollars(cap)} for today (budget.learning_usd), and goes on tomorrow.`,
    );
  }

  let learned = 0;
  for (let batch = await nextBatch(engine, place); batch.length; batch = await nextBatch(engine, place)) {
    const [found, lessons] = [await knownAbout(engine, place, batch), batch.map(({ id }) => id)];
    // A value may have gone into the vault since it was queued.
    const { texts, known } = secrets.fresh().data({ texts: batch, known: found });
    const drafts = await submission(engine, agent, {
      ...{ model, signal, mayCall, instructions: INSTRUCTIONS, tool: SUBMIT, request: requestFor(texts, known) },
      read: (submitted) => draftsFrom(submitted, texts, known, place.project),
    }).catch(async (error) => {
      if (error instanceof BadAnswer) {
        await store.transaction([
          ...lessons.map((id) => sql`UPDATE lessons SET attempts = attempts + 1 WHERE id = ${id}`),
          sql`DELETE FROM lessons WHERE attempts >= ${MOST_ATTEMPTS}`,
        ]);
      }
      throw error;
    });
    const clean = drafts.filter(
      ({ fact: { text } }) => scrubKeys(secrets.fresh().text(text)) === text && !text.includes('[redacted:'),
    );
    const stored = await store.thread.call('storeFacts', { place, drafts: clean, lessons });
    learned += stored.filter(({ isNew }) => isNew).length;
    await memory.changed(place);
  }
  return learned;
}
