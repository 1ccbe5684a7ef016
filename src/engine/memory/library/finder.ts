import type { Period } from '../../search/periods.ts';
import { parseQuery, type Query } from '../../search/query.ts';
import { type Entry, type Ranked, rank, type Source, TIMELY } from '../../search/rank.ts';
import type { Statements } from '../../store/statements.ts';
import { searchText } from '../drafts.ts';
import type { Chat, Fact, Hit, Kind, Neighbour, Place } from '../types.ts';
import type { Facts } from './facts.ts';
import { STRIDE } from './history.ts';
import type { Projects } from './projects.ts';
import { withStaleness } from './staleness.ts';

export interface Search {
  place: Place;
  query: string;
  kinds: readonly Kind[];
  limit: number;
  tag?: string;
  /** What embeddings found, closest first. */
  near?: Neighbour[];
  /** A session whose messages from this time on are in the model's context already. */
  present?: { session: string; since: number };
  /** For recall, which every prompt waits for. */
  isQuick?: boolean;
}

interface Item extends Entry {
  memory: Fact | Chat;
}

export type Found = Omit<Ranked<Item>, 'item'> & { memory: Fact | Chat; similarity?: number; isOfPeriod?: boolean };

const EFFORT = {
  full: { read: 80, budget: 80_000, completes: true },
  quick: { read: 30, budget: 8000, completes: false },
};
/** Reciprocal rank fusion's constant. Small, because the lists are short and their heads matter. */
const FUSION = 10;
const SUBSTANTIAL = 300;
const STALE_WORTH = 0.7;
const CHAT = `SELECT id, text, role, at, entry AS entryId, session, path AS file
              FROM session_files CROSS JOIN messages ON id BETWEEN number * ${STRIDE} AND (number + 1) * ${STRIDE} - 1`;

type ChatRow = Omit<Chat, 'kind' | 'id' | 'at'> & { id: number; at: number };

/** A short remark seldom holds what is looked for, and a question holds less than its answer. */
const substanceOf = (text: string): number =>
  (Math.min(text.length, SUBSTANTIAL) / SUBSTANTIAL) ** 0.15 * (/[?？]$/.test(text) ? 0.9 : 1);

const chatItem = ({ id, at, ...row }: ChatRow): Item => ({
  ...{ id, at, text: row.text, worth: substanceOf(row.text) },
  memory: { kind: 'chat', id: `chat-${id}`, ...row, at: new Date(at).toISOString() },
});

const unranked = ({ memory }: Pick<Item, 'memory'>): Found => ({ memory, score: 0, share: 0, topics: 0 });

export const hitOf = ({ memory, score }: Found): Hit => ({ ...memory, score: Number(score.toPrecision(4)) });

/** Searches records, triplets and chat with the one ranker. */
export class Finder {
  readonly #sql: Statements;
  readonly #projects: Projects;
  readonly #facts: Facts;

  constructor(sql: Statements, projects: Projects, facts: Facts) {
    [this.#sql, this.#projects, this.#facts] = [sql, projects, facts];
  }

  find(search: Search, query = parseQuery(search.query)): Found[] {
    const { limit, isQuick, near = [] } = search;
    if (search.kinds.length === 0) return [];
    const effort = isQuick ? EFFORT.quick : { ...EFFORT.full, read: Math.max(EFFORT.full.read, 2 * limit) };
    const byText = this.#sql.reading((): Found[] => {
      if (query.terms.length === 0) return isQuick ? [] : this.#containing(query.literal, search);
      const ranked = rank(query, this.#sources(search, query), effort).map(({ item, ...rest }) => ({
        memory: item.memory,
        ...rest,
      }));
      const isOnlyATime = query.period && !query.terms.some(({ role }) => role === 'topic');
      return query.period && isOnlyATime ? [...this.#askedIn(query.period, search), ...ranked] : ranked;
    });
    // A fork repeats its session's messages, and the parts of one message are one result.
    const seen = new Set<string>();
    const isFirst = (key: string): boolean => !seen.has(key) && Boolean(seen.add(key));
    const distinct = (near.length ? this.#fused(byText, near, search) : byText).filter(({ memory }) =>
      memory.kind === 'chat'
        ? isFirst(memory.text) && isFirst(`${memory.session} ${memory.entryId || memory.id}`)
        : true,
    );
    return distinct.slice(0, limit);
  }

  latestPrompts({ project }: Place, most: number): string[] {
    const query = `${CHAT} WHERE project = ? AND role = 'user' ORDER BY number DESC, id DESC LIMIT ?`;
    return this.#sql.rows<ChatRow>(query, this.#projects.idOf(project), most).map(({ text }) => text);
  }

  #sources({ place, kinds, tag, present }: Search, { period }: Query): Source<Item>[] {
    const [own, global] = this.#facts.seenFrom(place);
    const numbers = (query: string, ...values: (string | number)[]): Set<number> =>
      new Set(this.#sql.values<number>(query, ...values));
    const expired = numbers('SELECT number FROM memories WHERE expires_at <= ?', Date.now());
    const tagged =
      tag &&
      numbers(
        "SELECT number FROM memories, json_each(body, '$.tags') WHERE project IN (?, ?) AND value = ?",
        own,
        global,
        tag,
      );
    const facts = kinds.flatMap((kind) =>
      kind === 'chat' ? [] : [own, global].filter(Boolean).map((project) => this.#projects.shelf(project, kind)),
    );
    const sources = [...new Set(facts)].map(
      (shelf): Source<Item> => ({
        shelf,
        accepts: (id) => !expired.has(id) && (!tagged || tagged.has(id)),
        load: (ids) => this.#loadFacts(ids, place),
      }),
    );
    if (!kinds.includes('chat') || tag) return sources;

    const inContext = this.#inContext(present);
    const during = 'SELECT number FROM session_files WHERE project = ? AND last_at >= ? AND first_at < ?';
    const timely = period && numbers(during, own, period.from, period.to + TIMELY.slackMs);
    const chat: Source<Item> = {
      shelf: this.#projects.shelf(own, 'chat'),
      threaded: true,
      accepts: (id) => !inContext.some(([from, to]) => id >= from && id < to),
      isTimely: timely && ((id) => timely.has(Math.floor(id / STRIDE))),
      load: (ids) =>
        this.#sql
          .rows<ChatRow>(
            `SELECT messages.id, text, role, at, entry AS entryId, session, file.path AS file FROM json_each(?) AS wanted
             CROSS JOIN messages ON messages.id = wanted.value CROSS JOIN session_files AS file ON number = messages.id / ${STRIDE}`,
            JSON.stringify(ids),
          )
          .map(chatItem),
    };
    return [...sources, chat];
  }

  /** The ranges of ids that the model can read without being reminded. */
  #inContext(present: Search['present']): [number, number][] {
    if (!present) return [];
    const rows = this.#sql.rows<{ first: number | null; number: number }>(
      `SELECT number, (SELECT min(id) FROM messages WHERE id BETWEEN number * ${STRIDE} AND (number + 1) * ${STRIDE} - 1 AND at >= ?) AS first
       FROM session_files WHERE session = ?`,
      ...[present.since, present.session],
    );
    return rows.flatMap(({ first, number }) => (first === null ? [] : [[first, (number + 1) * STRIDE]]));
  }

  #loadFacts(numbers: number[], { root }: Place): Item[] {
    const query = 'SELECT number, body FROM memories WHERE number IN (SELECT value FROM json_each(?))';
    return this.#sql.rows<{ number: number; body: string }>(query, JSON.stringify(numbers)).map(({ number, body }) => {
      const fact = withStaleness<Fact>(JSON.parse(body), root);
      const standing = fact.kind === 'record' ? 0.9 + fact.importance / 50 : fact.stale ? STALE_WORTH : 1;
      return {
        id: number,
        text: searchText(fact),
        at: Date.parse(fact.updatedAt),
        worth: standing * (0.7 + 0.5 * fact.confidence),
        memory: fact,
      };
    });
  }

  #isWanted(fact: Fact, { kinds, tag }: Search): boolean {
    const isLive = !fact.expiresAt || Date.parse(fact.expiresAt) > Date.now();
    return isLive && kinds.includes(fact.kind) && (!tag || fact.tags.includes(tag));
  }

  /** For a query of only signs or grammar, such as `=>`, which the index leaves out. */
  #containing(literal: string, search: Search): Found[] {
    const { place, kinds, limit, tag } = search;
    const projects = this.#facts.seenFrom(place);
    if (!literal) return tag ? this.#tagged(tag, search) : [];
    const pattern = `%${literal.replace(/[\\%_]/g, '\\$&')}%`;
    const whole = new RegExp(literal.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/^(?=\w)|(?<=\w)$/g, '\\b'), 'i');
    const facts = this.#facts
      .where(
        "project IN (?, ?) AND body ->> 'text' LIKE ? ESCAPE '\\' ORDER BY updated_at DESC LIMIT 2000",
        ...projects,
        pattern,
      )
      .filter((fact) => this.#isWanted(fact, search))
      .map((fact) => ({ memory: withStaleness(fact, place.root) }));
    const chatQuery = `${CHAT} WHERE project = ? AND text LIKE ? ESCAPE '\\' ORDER BY number DESC, id DESC LIMIT ?`;
    const chat =
      kinds.includes('chat') && !tag
        ? this.#sql.rows<ChatRow>(chatQuery, projects[0], pattern, 20 * limit).map(chatItem)
        : [];
    return [...facts, ...chat].filter(({ memory }) => whole.test(memory.text)).map(unranked);
  }

  #tagged(tag: string, search: Search): Found[] {
    const query = `project IN (?, ?) AND ? IN (SELECT value FROM json_each(body, '$.tags')) ORDER BY updated_at DESC`;
    return this.#facts
      .where(query, ...this.#facts.seenFrom(search.place), tag)
      .filter((fact) => this.#isWanted(fact, search))
      .slice(0, search.limit)
      .map((fact) => unranked({ memory: withStaleness(fact, search.place.root) }));
  }

  /** "What did we do yesterday?" has no word to look for, and is answered by what was asked then. */
  #askedIn({ from, to }: Period, { place, kinds, limit, tag, present }: Search): Found[] {
    if (!kinds.includes('chat') || tag) return [];
    const rows = this.#sql.rows<ChatRow>(
      `${CHAT} WHERE project = ? AND last_at >= ? AND first_at < ? AND session != ? AND at >= ? AND at < ?
       AND role != 'assistant' AND length(text) > 20 ORDER BY number DESC, id LIMIT ?`,
      ...[this.#projects.idOf(place.project), from, to, present?.session ?? '', from, to, limit],
    );
    return rows.map((row) => ({ ...unranked(chatItem(row)), isOfPeriod: true }));
  }

  #fused(byText: Found[], near: Neighbour[], search: Search): Found[] {
    const fused = new Map(
      byText.map((found, position) => [found.memory.id, { ...found, score: 1 / (FUSION + position) }]),
    );
    let position = 0;
    for (const { id, similarity } of near) {
      const fact = this.#facts.seen(id, search.place);
      if (!fact || !this.#isWanted(fact, search)) continue;
      const found = fused.get(id) ?? unranked({ memory: withStaleness(fact, search.place.root) });
      fused.set(id, { ...found, similarity, score: found.score + 1 / (FUSION + position++) });
    }
    return [...fused.values()].sort((a, b) => b.score - a.score);
  }
}
