import { randomBytes } from 'node:crypto';
import { DAY_MS } from '../text/units.ts';
import { verbOf } from './statement.ts';
import { type Fact, type MemoryRecord, type Statement, type Triplet, TTL_DAYS } from './types.ts';

type Given = Pick<Fact, 'project' | 'source'> &
  Partial<Pick<Fact, 'tags' | 'confidence' | 'expiresAt'>> & { at?: number };

export const newId = (): string => randomBytes(6).toString('hex');

export const tidyTags = (tags: string[]): string[] => [
  ...new Set(tags.map((tag) => tag.trim().toLowerCase()).filter(Boolean)),
];

export const inDays = (days: number, from = Date.now()): string => new Date(from + days * DAY_MS).toISOString();

export const sentenceOf = ({
  subject,
  predicate,
  object,
}: Pick<Statement, 'subject' | 'predicate' | 'object'>): string => `${subject} → ${predicate} → ${object}`;

function common({
  project,
  source,
  tags = [],
  confidence = 1,
  expiresAt = null,
  at = Date.now(),
}: Given): Omit<Fact, 'kind' | 'text' | 'polarity'> {
  const time = new Date(at).toISOString();
  return {
    id: newId(),
    project,
    tags: tidyTags(tags),
    confidence,
    source,
    createdAt: time,
    updatedAt: time,
    expiresAt,
  };
}

export function newRecord(own: Pick<MemoryRecord, 'text'> & Partial<MemoryRecord>, given: Given): MemoryRecord {
  const { text, type = 'fact', importance = 5, polarity = 'positive', predicate, idempotencyKey } = own;
  return {
    kind: 'record',
    text: text.trim(),
    type,
    importance,
    polarity,
    predicate: predicate?.trim() || undefined,
    idempotencyKey,
    ...common(given),
  };
}

/** A person's lasts for good unless they say otherwise. Others last as their subject's type does. */
export function newTriplet(statement: Statement, given: Given): Triplet {
  const [subject = '', predicate = '', object = ''] = [statement.subject, statement.predicate, statement.object].map(
    (part) => part.replace(/\s+/g, ' ').trim(),
  );
  if (!subject || !predicate || !object) throw new Error('A triplet needs a subject, a predicate and an object.');
  const expiresAt =
    given.expiresAt ?? (given.source.by === 'person' ? null : inDays(TTL_DAYS[statement.subjectType], given.at));
  const parts = { ...statement, subject, predicate, object };
  return {
    kind: 'triplet',
    text: sentenceOf(parts),
    ...parts,
    polarity: verbOf(predicate).polarity,
    files: {},
    ...common({ ...given, expiresAt }),
  };
}

/** What a fact is found by. */
export function searchText(fact: Fact): string {
  return [fact.kind === 'record' ? (fact.predicate ?? '') : '', fact.text, ...fact.tags].join(' ').trim();
}
