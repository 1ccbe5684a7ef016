// What becomes of a new fact that repeats or contradicts a known one.
import { claimOf, slotOf } from '../statement.ts';
import type { Fact, Stored } from '../types.ts';
import type { Facts } from './facts.ts';

const isLive = ({ expiresAt }: Fact): boolean => !expiresAt || Date.parse(expiresAt) > Date.now();

/** A change's time, which has to be after the last one's even if another machine's clock was ahead. */
export const nextTime = ({ updatedAt }: Fact): string =>
  new Date(Math.max(Date.now(), Date.parse(updatedAt) + 1)).toISOString();

/** One fact with the best of two: it lasts as long as either would have, and a person's stays a person's. */
export function joined(kept: Fact, other: Fact): Fact {
  const expiresAt = kept.expiresAt && other.expiresAt && ([kept.expiresAt, other.expiresAt].sort()[1] as string);
  const { source } = other.source.by === 'person' && kept.source.by !== 'person' ? other : kept;
  return {
    ...kept,
    ...(kept.kind === 'record' &&
      other.kind === 'record' && { importance: Math.max(kept.importance, other.importance) }),
    tags: [...new Set([...kept.tags, ...other.tags])],
    confidence: Math.max(kept.confidence, other.confidence),
    source,
    expiresAt,
    updatedAt: nextTime(kept),
  };
}

/** Whether a fact learned in the background may overrule one. Text from outside never overrules a person. */
function overrules({ source, updatedAt }: Fact, known: Fact): boolean {
  if (source.by === 'person' || source.by === 'agent') return true;
  return updatedAt >= known.updatedAt && !(source.by === 'tool' && known.source.by === 'person');
}

/** Stores a fact, once however often it is said, in place of those that it contradicts. `replaces` names more. */
export function remember(facts: Facts, fact: Fact, replaces: Fact[] = []): Stored {
  const [project] = facts.seenFrom(fact);
  if (fact.kind === 'record' && fact.idempotencyKey) {
    const [earlier] = facts.where('project = ? AND idempotency_key = ?', project, fact.idempotencyKey);
    if (earlier && isLive(earlier)) return { fact: earlier, isNew: false, superseded: [] };
  }
  const sameClaim = facts.where('project = ? AND claim = ?', project, claimOf(fact));
  const same = sameClaim.find(({ polarity }) => polarity === fact.polarity);
  const slot =
    fact.kind === 'triplet' && fact.exclusive && fact.polarity === 'positive' && slotOf(fact.subject, fact.predicate);
  const rivals = slot
    ? facts.where('project = ? AND claim > ? AND claim < ?', project, slot, `${slot.slice(0, -1)}\v`)
    : [];
  const contradicted = [...sameClaim, ...rivals.filter(({ polarity }) => polarity === 'positive'), ...replaces];
  const superseded = [...new Map(contradicted.map((one) => [one.id, one])).values()].filter(
    ({ id }) => id !== same?.id,
  );

  const stronger = superseded.find((known) => isLive(known) && !overrules(fact, known));
  if (stronger) return { fact: stronger, isNew: false, superseded: [] };

  const renewed = { ...fact, id: same?.id ?? fact.id, createdAt: same?.createdAt ?? fact.createdAt };
  const kept = same && isLive(same) ? { ...joined({ ...same, ...renewed }, same), updatedAt: nextTime(same) } : renewed;
  for (const known of superseded) {
    facts.remove(known);
    facts.setAside(known, 'superseded', kept);
  }
  facts.put(kept);
  return { fact: kept, isNew: !same, superseded };
}
