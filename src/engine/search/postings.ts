import type { QueryTerm } from './query.ts';
import type { Shelf } from './shelf.ts';

/** A term of a query, with the texts that have it. */
export interface Posting extends QueryTerm {
  /** How rare it is on all of the shelves together, so that their scores compare. */
  weight: number;
  /** For each shelf, ascending. Only some, if the term was too common to read in full. */
  ids: number[][];
  count: number;
  isPartial: boolean;
}

const SHORT_LIST = 400;
const MOST_REQUIRED = 6;
const MOST_WITH_ALL = 50;
const SHORTEST_PREFIX = 3;
const COMPLETIONS = 3;

const ascending = (a: number, b: number): number => a - b;

/**
 * Reads the rarest terms in full until `budget` ids have been read, which bounds the time at any size.
 * The other terms still rank what those found, and the texts that have them all are found too.
 */
export function readPostings(terms: QueryTerm[], shelves: Shelf[], budget: number, completes: boolean): Posting[] {
  const sizes = shelves.map(({ size }) => size);
  const total = sizes.reduce((sum, size) => sum + size, 0);
  const long: { posting: Posting; at: number; shelf: Shelf; count: number }[] = [];

  function read(term: QueryTerm): Posting {
    const posting: Posting = { ...term, weight: 0, ids: [], count: 0, isPartial: false };
    for (const [at, shelf] of shelves.entries()) {
      const isCommon = shelf.isKnownAsCommon(term.text);
      const ids = sizes[at] && !isCommon ? shelf.idsWith([term.text], SHORT_LIST) : [];
      const count = isCommon || ids.length === SHORT_LIST ? shelf.count(term.text) : ids.length;
      if (count > ids.length) long.push({ posting, at, shelf, count });
      posting.ids.push(ids);
      posting.count += count;
    }
    posting.weight = Math.log(1 + (Math.max(0, total - posting.count) + 0.5) / (posting.count + 0.5));
    return posting;
  }

  const postings = terms.map(read);
  // A word that nothing has may be the start of one, as `postgres` is of `postgresql`.
  for (const { text, count, role } of completes ? [...postings] : []) {
    if (count || role !== 'topic' || text.length < SHORTEST_PREFIX || /\d$/.test(text)) continue;
    const longer = new Set(shelves.flatMap((shelf) => shelf.completions(text, COMPLETIONS)));
    for (const completion of longer) {
      if (!postings.some((known) => known.text === completion))
        postings.push(read({ text: completion, role: 'everyday' }));
    }
  }

  let left = budget;
  const unread = long
    .sort((a, b) => a.count - b.count)
    .filter(({ posting, at, shelf, count }) => {
      left -= count;
      if (left >= 0) posting.ids[at] = shelf.idsWith([posting.text]);
      else if (!posting.ids[at]?.length) posting.ids[at] = shelf.idsWith([posting.text], SHORT_LIST);
      posting.isPartial ||= left < 0;
      return left < 0;
    });
  for (const [at, lists] of Map.groupBy(unread, (list) => list.at)) {
    const present = postings.filter(({ ids }) => ids[at]?.length).sort((a, b) => a.count - b.count);
    const required = present.slice(0, MOST_REQUIRED);
    const withAll =
      shelves[at]?.idsWith(
        required.map(({ text }) => text),
        MOST_WITH_ALL,
      ) ?? [];
    for (const { posting } of lists) {
      if (required.includes(posting))
        posting.ids[at] = [...new Set([...withAll, ...(posting.ids[at] ?? [])])].sort(ascending);
    }
  }
  return postings;
}

/** Where an id is, or would go, in an ascending list. */
export function positionOf(id: number, ids: readonly number[]): number {
  let [low, high] = [0, ids.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((ids[middle] as number) < id) low = middle + 1;
    else high = middle;
  }
  return low;
}

export interface Tally {
  ids: Float64Array;
  scores: Float32Array;
}

/** Every id in the lists, ascending, with the sum of the weights of the lists that have it. */
export function tally(lists: { ids: number[]; weight: number }[]): Tally {
  let sum: Tally = { ids: new Float64Array(), scores: new Float32Array() };
  for (const { ids, weight } of lists.toSorted((a, b) => a.ids.length - b.ids.length)) {
    const most = sum.ids.length + ids.length;
    const [merged, scores, known, knownScores] = [new Float64Array(most), new Float32Array(most), sum.ids, sum.scores];
    let length = 0;
    for (let a = 0, b = 0; a < known.length || b < ids.length; length++) {
      const left = a < known.length ? (known[a] as number) : Number.POSITIVE_INFINITY;
      const right = b < ids.length ? (ids[b] as number) : Number.POSITIVE_INFINITY;
      merged[length] = Math.min(left, right);
      scores[length] = (left <= right ? (knownScores[a++] as number) : 0) + (right <= left ? weight : 0);
      if (right <= left) b++;
    }
    sum = { ids: merged.subarray(0, length), scores: scores.subarray(0, length) };
  }
  return sum;
}
