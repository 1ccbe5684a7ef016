import { setTimeout as delay } from 'node:timers/promises';
import type { Database } from 'better-sqlite3';
import { once } from '../../once.ts';
import { Statements } from '../../store/statements.ts';
import { scrubKeys } from '../../vault/key-patterns.ts';
import { Secrets } from '../../vault/secrets.ts';
import { Vault } from '../../vault/vault.ts';
import { placeOf } from '../place.ts';
import type {
  Change,
  Fact,
  Hit,
  MemoryRecord,
  Neighbour,
  Place,
  Removal,
  Sighting,
  Stored,
  Triplet,
} from '../types.ts';
import { KINDS } from '../types.ts';
import { type Edit, edit, factAt } from './edits.ts';
import { Facts } from './facts.ts';
import { Finder, hitOf, type Search } from './finder.ts';
import { type Edge, type Walk, walk } from './graph.ts';
import { History, type Progress, type Sessions } from './history.ts';
import { Projects } from './projects.ts';
import { type Pruned, Pruner } from './pruning.ts';
import { remember } from './remember.ts';
import { type Reminders, type Reminding, remindersFor } from './reminders.ts';
import { type Link, Replica } from './replica.ts';
import { filesOf, withStaleness } from './staleness.ts';
import { type Embedded, type Space, Vectors } from './vectors.ts';

export interface Draft {
  fact: Fact;
  /** The ids of facts that it takes the place of. */
  replaces?: string[];
}

export interface Holdings extends Progress {
  records: number;
  triplets: number;
  /** Changes that PostgreSQL does not have yet. */
  unsent: number;
}

/** What memory can ask of the worker thread. */
export interface Library {
  /** `lessons` are the queued texts that the facts were learned from, which go in the same transaction. */
  storeFacts(order: { place: Place; drafts: Draft[]; lessons?: number[] }): Stored[];
  editFact(edit: Edit): Fact;
  /** What an agent deletes can be restored. */
  deleteMemory(order: { place: Place; id: string; isFinal: boolean }): void;
  findMemories(search: Search): Hit[];
  remind(reminding: Reminding): Reminders;
  /** Recalls for the last few prompts, so that the next real one finds the code compiled and the index read in. */
  rehearse(cwd: string): Promise<void>;
  listRecords(which: { place: Place; limit: number }): MemoryRecord[];
  walkGraph(walk: Walk): Edge[];
  noteRecalled(which: { place: Place; ids: string[] }): void;
  sightings(place: Place): Sighting[];
  holdings(place: Place): Holdings;
  indexSessions(sessions: Sessions): Promise<Progress>;
  pruneFacts(when: 'now' | 'if due'): Pruned | undefined;
  removedFacts(which: { place: Place; limit: number }): Removal[];
  restoreFacts(which: { place: Place; id: string }): Fact[];
  missingVectors(which: { space: Space; size?: number; most: number }): { id: string; text: string }[];
  putVectors(order: { space: Space; embedded: Embedded[] }): void;
  nearestVectors(query: { space: Space; vector: Float32Array; most: number }): Neighbour[];
  linkReplica(link: Link): number;
  owedChanges(which: { project: string; most: number }): Change[];
  changesSent(changes: Change[]): void;
  receiveChanges(order: { project: string; changes: Change[]; revision: number }): void;
}

const MOST_SIGHTINGS = 30;
/** Spaced out, to leave the processor to a start or a keystroke. */
const REHEARSALS = { count: 12, apartMs: 100 };

export function library(database: () => Database, agentDir: string, closing: AbortSignal): Library {
  const sql = once(() => new Statements(database()));
  const projects = once(() => new Projects(sql()));
  const facts = once(() => new Facts(sql(), projects()));
  const finder = once(() => new Finder(sql(), projects(), facts()));
  const pruner = once(() => new Pruner(sql(), facts(), agentDir));
  const vectors = once(() => new Vectors(sql(), facts()));
  const replica = once(() => new Replica(sql(), projects(), facts()));
  // The main thread reports a vault that cannot be read.
  const history = once(
    () => new History(sql(), projects(), new Secrets(new Vault(agentDir), agentDir, () => {}), closing),
  );

  let isReminding = false;

  function sight(place: Place, id: string, was: Sighting['as']): void {
    const project = projects().register(place.project);
    const note = `INSERT OR REPLACE INTO sightings (memory, project, was)
                  SELECT number, ?, ? FROM memories WHERE project IN (?, ?) AND id = ? AND kind = 'triplet'`;
    if (!sql().run(note, project, was, ...facts().seenFrom(place), id)) return;
    const older = `SELECT number FROM sightings WHERE project = ? ORDER BY number DESC LIMIT -1 OFFSET ${MOST_SIGHTINGS}`;
    sql().run(`DELETE FROM sightings WHERE number IN (${older})`, project);
  }

  function store(place: Place, { fact, replaces = [] }: Draft): Stored {
    const isLearned = fact.source.by === 'conversation' || fact.source.by === 'tool';
    // What one project's conversation says cannot unseat a global fact.
    const replaced = replaces.flatMap((id) =>
      isLearned ? (facts().get({ id, project: place.project }) ?? []) : factAt(facts(), id, place),
    );
    const files = fact.kind === 'triplet' &&
      fact.project === place.project && { files: filesOf(fact, place.root, Date.parse(fact.updatedAt)) };
    const stored = remember(facts(), { ...fact, ...files }, replaced);
    if (fact.kind === 'triplet' && stored.fact.text === fact.text) sight(place, stored.fact.id, 'learned');
    return stored;
  }

  return {
    storeFacts: ({ place, drafts, lessons = [] }) =>
      sql().writing(() => {
        for (const id of lessons) sql().run('DELETE FROM lessons WHERE id = ?', id);
        return drafts.map((draft) => store(place, draft));
      }),
    editFact: (order) => sql().writing(() => edit(facts(), order)),
    deleteMemory: ({ place, id, isFinal }) =>
      sql().writing(() => {
        const message = Number(/^chat-(\d{1,16})$/.exec(id)?.[1]);
        if (message && history().forget(projects().idOf(place.project), message)) return;
        const fact = factAt(facts(), id, place);
        facts().remove(fact);
        if (isFinal) pruner().forget(fact);
        else facts().setAside(fact, 'deleted');
      }),
    findMemories: (search) => finder().find(search).map(hitOf),
    remind(reminding) {
      isReminding = true;
      return remindersFor(finder(), reminding);
    },
    async rehearse(cwd) {
      const place = placeOf(cwd);
      for (const query of finder().latestPrompts(place, REHEARSALS.count)) {
        if (isReminding) return;
        remindersFor(finder(), { place, query: scrubKeys(query), kinds: KINDS, isAboutThePast: false });
        await delay(REHEARSALS.apartMs, undefined, { signal: closing });
      }
    },
    listRecords: ({ place, limit }) =>
      [...new Set(facts().seenFrom(place))]
        .flatMap((project) =>
          facts().where<MemoryRecord>(
            "project = ? AND kind = 'record' AND coalesce(expires_at, 9e15) > ? ORDER BY updated_at DESC LIMIT ?",
            project,
            Date.now(),
            limit,
          ),
        )
        .sort((a, b) => b.updatedAt.localeCompare(a.updatedAt))
        .slice(0, limit),
    walkGraph: (order) => walk(facts(), order).map((edge) => withStaleness(edge, order.place.root)),
    noteRecalled: ({ place, ids }) =>
      void sql().writing(() => ids.toReversed().map((id) => sight(place, id, 'recalled'))),
    sightings: (place) =>
      sql()
        .rows<{ body: string; was: Sighting['as'] }>(
          `SELECT body, was FROM sightings JOIN memories ON memories.number = memory
           WHERE sightings.project = ? AND coalesce(expires_at, 9e15) > ? ORDER BY sightings.number DESC`,
          ...[projects().idOf(place.project), Date.now()],
        )
        .map(({ body, was }) => ({ triplet: withStaleness<Triplet>(JSON.parse(body), place.root), as: was })),
    holdings(place) {
      const seen = facts().seenFrom(place);
      const count = (kind: Fact['kind']): number =>
        [...new Set(seen)].reduce((sum, project) => sum + projects().shelf(project, kind).size, 0);
      const unsent = sql().value<number>('SELECT count(*) FROM outbox WHERE project IN (?, ?)', ...seen) ?? 0;
      return { records: count('record'), triplets: count('triplet'), unsent, ...history().progress(place.project) };
    },
    indexSessions: (sessions) => history().catchUp(sessions),
    pruneFacts: (when) => (when === 'now' ? pruner().prune() : pruner().pruneIfDue()),
    removedFacts: ({ place, limit }) => pruner().removed(place).slice(0, limit),
    restoreFacts: ({ place, id }) => pruner().restore(id, place),
    missingVectors: ({ space, size, most }) => vectors().missing(space, size, most),
    putVectors: ({ space, embedded }) => vectors().put(space, embedded),
    nearestVectors: ({ space, vector, most }) => vectors().nearest(space, vector, most),
    linkReplica: (link) => replica().link(link),
    owedChanges: ({ project, most }) => replica().owed(project, most),
    changesSent: (changes) => replica().sent(changes),
    receiveChanges: ({ project, changes, revision }) => replica().receive(project, changes, revision),
  };
}
