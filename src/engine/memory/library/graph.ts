import { entityKey } from '../statement.ts';
import type { Place, Triplet } from '../types.ts';
import type { Facts } from './facts.ts';

export interface Walk {
  place: Place;
  /** Without one, the surest triplets of the whole graph. */
  entity?: string;
  depth: number;
  limit: number;
  confidence: number;
}

export type Edge = Triplet & { hops?: number };

/** Past the first hop, or one hub would fill the answer. */
const FAN_OUT = 25;

/** The triplets around an entity, nearest first, along edges in both directions. */
export function walk(facts: Facts, { place, entity, depth, limit, confidence }: Walk): Edge[] {
  const surest = (condition: string, most: number, ...values: string[]): Triplet[] =>
    facts
      .seenFrom(place)
      .flatMap((project) =>
        facts.where<Triplet>(
          `project = ? AND ${condition} AND confidence >= ? AND coalesce(expires_at, 9e15) > ?
           ORDER BY confidence DESC, updated_at DESC LIMIT ?`,
          ...[project, ...values, confidence, Date.now(), most],
        ),
      )
      .sort((a, b) => b.confidence - a.confidence)
      .slice(0, most);
  if (entity === undefined) return surest("kind = 'triplet'", limit);

  const edges = new Map<string, Edge>();
  const reached = new Set([entityKey(entity)]);
  let frontier = [...reached];
  for (let hops = 1; hops <= depth; hops++) {
    const next: string[] = [];
    for (const node of frontier) {
      if (edges.size >= limit) break;
      const most = hops === 1 ? limit : FAN_OUT;
      for (const triplet of [...surest('subject = ?', most, node), ...surest('object = ?', most, node)]) {
        if (!edges.has(triplet.id)) edges.set(triplet.id, { ...triplet, hops });
        for (const end of [triplet.subject, triplet.object].map(entityKey)) {
          if (!reached.has(end)) next.push(end);
          reached.add(end);
        }
      }
    }
    frontier = next;
  }
  return [...edges.values()].slice(0, limit);
}
