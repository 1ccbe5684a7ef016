// BM25 in two passes: the index says which terms each text has, and the best texts are then read and scored in full.
import { DAY_MS } from '../text/units.ts';
import { type Posting, positionOf, readPostings, tally } from './postings.ts';
import type { Query, QueryTerm } from './query.ts';
import type { Shelf } from './shelf.ts';
import { stemOf } from './terms.ts';

export interface Entry {
  id: number;
  /** As it was indexed. */
  text: string;
  at: number;
  /** How much it counts, around 1. */
  worth?: number;
}

export interface Source<Item extends Entry> {
  shelf: Shelf;
  /** Consecutive ids are consecutive messages, so each is understood with those around it. */
  threaded?: boolean;
  accepts?(id: number): boolean;
  /** Whether it may be from the time that the query names. */
  isTimely?(id: number): boolean;
  load(ids: number[]): Item[];
}

export interface Ranked<Item> {
  item: Item;
  score: number;
  /** How much of what the query is about is in it, or just beside it, from 0 to 1. */
  share: number;
  /** How many of the query's topic words that is. */
  topics: number;
}

export interface Effort {
  /** How many of each source's texts are read and scored in full. */
  read: number;
  /** How many postings may be read. */
  budget: number;
  /** Whether an unknown word stands for those that it begins. */
  completes: boolean;
}

const SATURATION = 1.2;
const LENGTH_EFFECT = 0.3;
const ROLE_WEIGHTS: Record<QueryTerm['role'], number> = {
  topic: 1,
  join: 1,
  everyday: 0.5,
  time: 0.5,
};
/** What a term counts for when it is in a message nearby, by offset. An answer follows its question. */
const NEARBY = new Map([
  [-2, 0.25],
  [-1, 0.5],
  [1, 0.2],
  [2, 0.15],
]);
/** And when it is anywhere in the passage around. */
const PASSAGE = { reach: 8, weight: 0.4 };
const PHRASE = 0.2;
/** For a text that is headed by a word of the query, as in "Decision: …", or in a transcript. */
const HEADED = 1.5;
const LITERAL = 1.5;
/** A day's events are often told in the days after it. */
export const TIMELY = { factor: 2, slackMs: 3 * DAY_MS };
/** The most that age takes off a score, and the age at which it takes half of that. */
const AGEING = { most: 0.05, halfAtMs: 180 * DAY_MS };

interface Candidate {
  id: number;
  source: number;
  /** For each term: whether it has it, and what its neighbours add. */
  has: boolean[];
  near: number[];
  passage: number;
  score: number;
}

const saturated = (frequency: number): number => (frequency * (SATURATION + 1)) / (frequency + SATURATION);
const bestFirst = (a: { score: number; id: number }, b: typeof a): number => b.score - a.score || b.id - a.id;

/** The ids with the most of the query in them. */
function leaders(postings: Posting[], at: number, source: Source<Entry>, most: number): number[] {
  const { ids, scores } = tally(postings.map(({ ids, weight }) => ({ ids: ids[at] ?? [], weight })));
  let kept: { id: number; score: number }[] = [];
  let least = 0;
  for (let index = ids.length - 1; index >= 0; index--) {
    const id = ids[index] as number;
    const score = (scores[index] as number) * (source.isTimely?.(id) ? TIMELY.factor : 1);
    if (score <= least || source.accepts?.(id) === false) continue;
    if (kept.push({ id, score }) < 2 * most) continue;
    kept = kept.sort(bestFirst).slice(0, most);
    least = kept.at(-1)?.score ?? 0;
  }
  return kept
    .sort(bestFirst)
    .slice(0, most)
    .map(({ id }) => id);
}

function candidate(id: number, at: number, postings: Posting[], { threaded, isTimely }: Source<Entry>): Candidate {
  const found: Candidate = { id, source: at, has: [], near: [], passage: 0, score: 0 };
  const reach = threaded ? PASSAGE.reach : 0;
  for (const { ids: lists, weight } of postings) {
    const ids = lists[at] ?? [];
    let [has, near, around] = [false, 0, 0];
    for (let index = positionOf(id - reach, ids); index < ids.length && (ids[index] as number) <= id + reach; index++) {
      has ||= ids[index] === id;
      near += NEARBY.get((ids[index] as number) - id) ?? 0;
      around++;
    }
    // What stands alone is its own passage, or it could never match up to a message.
    if (!threaded && has) [near, around] = [NEARBY.get(-1) ?? 0, 2];
    found.has.push(has);
    found.near.push(near);
    found.passage += PASSAGE.weight * weight * saturated(around);
    found.score += weight * saturated(Number(has) + near);
  }
  found.score = (found.score + found.passage) * (isTimely?.(id) ? TIMELY.factor : 1);
  return found;
}

function shortlist(postings: Posting[], at: number, source: Source<Entry>, most: number): Candidate[] {
  const offsets = source.threaded ? [0, ...NEARBY.keys()] : [0];
  const ids = new Set(leaders(postings, at, source, most).flatMap((id) => offsets.map((offset) => id - offset)));
  return [...ids].filter((id) => source.accepts?.(id) !== false).map((id) => candidate(id, at, postings, source));
}

/** What a relevant text should have of the query: all of a short one, and less and less of a longer one. */
function expectedOf(postings: Posting[]): number {
  const weights = postings.map(importanceOf).sort((a, b) => b - a);
  const sum = (list: number[]): number => list.reduce((total, weight) => total + weight, 0);
  return Math.sqrt(sum(weights) * sum(weights.slice(0, 3)));
}

/** On a small shelf rarity means little, and a word that nothing has would outweigh the rest. */
const importanceOf = ({ role, weight }: Posting): number =>
  role === 'topic' ? Math.min(4, 3 + weight / 4) : role === 'everyday' ? 1 : 0;

/** How often a word begins like a term. That is near enough to its frequency, and needs no stemming of the text. */
function occurrences(term: string, lower: string): number {
  // A stem's last letter may not be its word's: "happi" stands for "happy".
  const start = term.length > 3 ? term.replace(/[ie]$/, '') : term;
  const isLetter = (at: number): boolean => /[a-z\d]/.test(lower.charAt(at));
  let count = 0;
  for (let at = lower.indexOf(start); at >= 0; at = lower.indexOf(start, at + start.length)) {
    if (!isLetter(at - 1) && (term.length > 2 || !isLetter(at + start.length))) count++;
  }
  return count;
}

function scorer(
  query: Query,
  postings: Posting[],
  usualLength: number,
): <Item extends Entry>(item: Item, found: Candidate) => Ranked<Item> {
  const [literal, expected] = [query.literal.toLowerCase(), expectedOf(postings)];
  const phraseWeight =
    (PHRASE * postings.reduce((sum, { weight, count }) => sum + (count && weight), 0)) / postings.length;
  const { from = 0, to = 0 } = query.period ?? {};
  const now = Date.now();

  return (item, { has, near, passage }) => {
    const lower = item.text.toLowerCase();
    const length = 1 - LENGTH_EFFECT + (LENGTH_EFFECT * item.text.length) / usualLength;
    let [score, matched, topics] = [passage, 0, 0];
    for (const [index, posting] of postings.entries()) {
      const beside = near[index] ?? 0;
      const count =
        has[index] || posting.isPartial ? Math.max(Number(has[index]), occurrences(posting.text, lower)) : 0;
      score += posting.weight * saturated(count / length + beside);
      // The answer to an earlier question may answer this one. The outcome of an earlier order says nothing of this one's.
      if (!count && !(query.isQuestion && beside >= (NEARBY.get(-1) ?? 0))) continue;
      matched += importanceOf(posting);
      topics += Number(posting.role === 'topic');
    }
    score += phraseWeight * query.phrases.filter((phrase) => lower.includes(phrase)).length;
    const heading = /^\W{0,4}([a-z\d]{1,30}):/.exec(lower)?.[1];
    if (heading && query.words.includes(stemOf(heading))) score *= HEADED;
    if (lower.includes(literal)) score *= LITERAL;
    if (to && item.at >= from && item.at < to + TIMELY.slackMs)
      score *= item.at < to ? TIMELY.factor : Math.sqrt(TIMELY.factor);
    const age = Math.max(0, now - item.at);
    score *= 1 - (AGEING.most * age) / (age + AGEING.halfAtMs);
    return { item, score: score * (item.worth ?? 1), share: expected && Math.min(1, matched / expected), topics };
  };
}

/** The best texts of all the sources. Age only decides between near equals. */
export function rank<Item extends Entry>(query: Query, sources: Source<Item>[], effort: Effort): Ranked<Item>[] {
  const shelves = sources.map(({ shelf }) => shelf);
  const postings = readPostings(query.terms, shelves, effort.budget, effort.completes);
  for (const posting of postings) posting.weight *= ROLE_WEIGHTS[posting.role];
  const most = effort.read;
  const chosen = sources.flatMap((source, at) => shortlist(postings, at, source, most).sort(bestFirst).slice(0, most));
  const read = sources.flatMap((source, at) => {
    const own = new Map(chosen.flatMap((found) => (found.source === at ? [[found.id, found]] : [])));
    return own.size ? source.load([...own.keys()]).map((item) => ({ item, found: own.get(item.id) as Candidate })) : [];
  });
  const score = scorer(query, postings, read.reduce((sum, { item }) => sum + item.text.length, 0) / read.length);
  return read.map(({ item, found }) => score(item, found)).sort((a, b) => b.score - a.score || b.item.at - a.item.at);
}
