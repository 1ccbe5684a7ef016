// What becomes of a new fact that repeats or contradicts a known one.
import { claimOf, isDenial, likenessOf, slotOf } from '../statement.ts';
import type { Fact, Origin, Stored, Triplet } from '../types.ts';
import type { Facts } from './facts.ts';

const isLive = ({ expiresAt }: Fact): boolean => !expiresAt || Date.parse(expiresAt) > Date.now();

/** A change's time, which has to be after the last one's even if another machine's clock was ahead. */
export const nextTime = ({ updatedAt }: Fact): string =>
  new Date(Math.max(Date.now(), Date.parse(updatedAt) + 1)).toISOString();

const TRUST: Record<Origin['by'], number> = { person: 2, agent: 1, conversation: 1, tool: 0 };

/**
 * One fact with the best of two: it lasts as long as either would have, and keeps the more trusted source.
 * It is dated by the later evidence and not by the clock, or it would outrank a denial that is still queued.
 */
export function joined(kept: Fact, other: Fact): Fact {
  const expiresAt = kept.expiresAt && other.expiresAt && ([kept.expiresAt, other.expiresAt].sort()[1] as string);
  const { source } = TRUST[other.source.by] > TRUST[kept.source.by] ? other : kept;
  return {
    ...kept,
    ...(kept.kind === 'record' &&
      other.kind === 'record' && {
        importance: Math.max(kept.importance, other.importance),
        type: kept.type === 'fact' ? other.type : kept.type,
      }),
    tags: [...new Set([...kept.tags, ...other.tags])],
    confidence: Math.max(kept.confidence, other.confidence),
    source,
    expiresAt,
    updatedAt: new Date(Math.max(Date.parse(kept.updatedAt), Date.parse(other.updatedAt)) + 1).toISOString(),
  };
}

/** Whether a fact learned in the background may overrule one. Text from outside never overrules a person. */
function overrules({ source, updatedAt, restored }: Fact, known: Fact): boolean {
  if (restored || source.by === 'person' || source.by === 'agent') return true;
  return updatedAt >= known.updatedAt && !(source.by === 'tool' && known.source.by === 'person');
}

/** The triplets that affirm this subject and predicate, of any object. */
function inSlot(facts: Facts, { subject, predicate }: Triplet, project: number, condition = 'true'): Triplet[] {
  const slot = slotOf(subject, predicate);
  const query = `project = ? AND claim > ? AND claim < ? AND ${condition}`;
  return facts.where<Triplet>(query, project, slot, `${slot.slice(0, -1)}\v`).filter((known) => !isDenial(known));
}

/** A subject that is known to have only one such object goes on so, unless the new triplet says otherwise. */
function withExclusivity(facts: Facts, fact: Fact, project: number): Fact {
  if (fact.kind !== 'triplet' || fact.exclusive !== undefined) return fact;
  return inSlot(facts, fact, project, "body ->> 'exclusive'").length ? { ...fact, exclusive: true } : fact;
}

/** Its opposites in any wording, and the other objects where there can be only one. */
function contradictedBy(facts: Facts, fact: Fact, project: number): Fact[] {
  const opposites = [
    ...facts.where('project = ? AND claim = ?', project, claimOf(fact)),
    ...facts.where('project = ? AND likeness = ?', project, likenessOf(fact, !isDenial(fact))),
  ].filter((known) => isDenial(known) !== isDenial(fact));
  const isOnlyOne = fact.kind === 'triplet' && fact.exclusive && !isDenial(fact);
  return isOnlyOne ? [...opposites, ...inSlot(facts, fact, project)] : opposites;
}

/** Stores a fact, once however often it is said, in place of those that it contradicts. `replaces` names more. */
export function remember(facts: Facts, given: Fact, replaces: Fact[] = []): Stored {
  const [project] = facts.seenFrom(given);
  const fact = withExclusivity(facts, given, project);
  if (fact.kind === 'record' && fact.idempotencyKey && !fact.restored) {
    const [earlier] = facts.where('project = ? AND idempotency_key = ?', project, fact.idempotencyKey);
    if (earlier && isLive(earlier)) return { fact: earlier, isNew: false, superseded: [] };
  }
  const same = facts
    .where('project = ? AND claim = ?', project, claimOf(fact))
    .find((known) => isDenial(known) === isDenial(fact));
  const contradicted = [...contradictedBy(facts, fact, project), ...replaces];
  const superseded = [...new Map(contradicted.map((one) => [one.id, one])).values()].filter(
    ({ id }) => id !== same?.id,
  );

  const stronger = superseded.find((known) => isLive(known) && !overrules(fact, known));
  if (stronger) return { fact: stronger, isNew: false, superseded: [] };

  const renewed = { ...fact, id: same?.id ?? fact.id, createdAt: same?.createdAt ?? fact.createdAt };
  const kept = same && isLive(same) ? joined({ ...same, ...renewed }, same) : renewed;
  for (const known of superseded) {
    facts.remove(known);
    facts.setAside(known, 'superseded', kept);
  }
  facts.put(kept);
  return { fact: kept, isNew: !same, superseded };
}
