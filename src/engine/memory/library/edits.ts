import { newId } from '../drafts.ts';
import { claimOf } from '../statement.ts';
import type { Fact, MemoryRecord, Origin, Place } from '../types.ts';
import type { Facts } from './facts.ts';
import { nextTime, remember } from './remember.ts';

export interface Edit {
  place: Place;
  id: string;
  by: Origin;
  changes: Partial<Pick<MemoryRecord, 'text' | 'tags' | 'importance' | 'expiresAt'>>;
}

export function factAt(facts: Facts, id: string, place: Place): Fact {
  const fact = facts.seen(id, place);
  if (!fact) throw new Error(`This project has no memory with the id "${id}". memory_search gives ids.`);
  return fact;
}

/** What an agent overwrites can be restored. */
export function edit(facts: Facts, { place, id, by, changes }: Edit): Fact {
  if (id.startsWith('chat-')) throw new Error(`${id} is a message of a past conversation. It can only be deleted.`);
  const before = factAt(facts, id, place);
  if (before.kind === 'triplet' && (changes.text !== undefined || changes.importance !== undefined)) {
    throw new Error(`${id} is a triplet. To correct it, call triplet_store with "replaces": "${id}".`);
  }
  const isReworded = (changes.text ?? before.text) !== before.text;
  const after = { ...before, ...changes, source: isReworded ? by : before.source, updatedAt: nextTime(before) } as Fact;
  if (by.by !== 'person' && (isReworded || 'expiresAt' in changes))
    facts.setAside({ ...before, id: newId() }, 'edited', after);
  const [project] = facts.seenFrom(after);
  if (!facts.where('project = ? AND claim = ? AND id != ?', project, claimOf(after), id).length) {
    facts.put(after);
    return after;
  }
  // It now repeats or denies another.
  facts.remove(before);
  return remember(facts, { ...after, source: by, updatedAt: nextTime(after) }).fact;
}
