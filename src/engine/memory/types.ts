export const RECORD_TYPES = ['fact', 'decision', 'preference', 'pattern', 'skill'] as const;
export const SOURCE_TYPES = ['conversation', 'document', 'observation', 'manual'] as const;
export const KINDS = ['record', 'triplet', 'chat'] as const;

/** How long a triplet lasts after it was last confirmed, by the type of its subject. */
export const TTL_DAYS = {
  tool: 7,
  file: 90,
  function: 180,
  class: 180,
  concept: 365,
  dependency: 365,
  setting: 365,
  person: 1825,
  other: 90,
} as const;

export type EntityType = keyof typeof TTL_DAYS;
export const ENTITY_TYPES = Object.keys(TTL_DAYS) as EntityType[];
export type Kind = (typeof KINDS)[number];

/** The least confidence that is stored, listed, and put before a model unasked. */
export const CONFIDENCE = { stored: 0.4, listed: 0.5, recalled: 0.6 } as const;

/** In place of a project's folder. */
export const GLOBAL = 'global';

/** Where a fact came from, and its evidence. */
export interface Origin {
  /** Stored by a person or an agent, or learned from a conversation or a tool's output. */
  by: 'person' | 'agent' | 'conversation' | 'tool';
  type?: (typeof SOURCE_TYPES)[number];
  /** The agent or the tool. */
  name?: string;
  session?: string;
  entryId?: string;
  quote?: string;
}

interface Common {
  id: string;
  project: string;
  text: string;
  tags: string[];
  polarity: 'positive' | 'negative';
  confidence: number;
  source: Origin;
  createdAt: string;
  updatedAt: string;
  expiresAt: string | null;
  /** A person brought it back, so it is not merged away again. */
  restored?: true;
}

export interface MemoryRecord extends Common {
  kind: 'record';
  type: (typeof RECORD_TYPES)[number];
  importance: number;
  predicate?: string;
  idempotencyKey?: string;
}

export interface Statement {
  subject: string;
  subjectType: EntityType;
  predicate: string;
  object: string;
  objectType: EntityType;
  /** The subject has only one such object, so this one replaces any other. */
  exclusive?: boolean;
}

export interface Triplet extends Common, Statement {
  kind: 'triplet';
  /** The files that it is about, each with a hash of what it held then. */
  files: Record<string, string>;
  /** Set when it is read: one of those files has changed since. */
  stale?: boolean;
}

export type Fact = MemoryRecord | Triplet;

/** A message of a Pi session, or a part of a long one. */
export interface Chat {
  kind: 'chat';
  id: string;
  text: string;
  role: 'user' | 'assistant' | 'summary';
  at: string;
  session: string;
  entryId: string;
  file: string;
}

export type Hit = (Fact | Chat) & { score: number };

/** Where memory is used from. */
export interface Place {
  /** The main checkout, which all of a repository's worktrees share. */
  project: string;
  /** The checkout in use, whose files decide what is stale. */
  root: string;
}

/** A fact that was taken out, and can be put back. */
export interface Removal {
  reason: 'expired' | 'merged' | 'superseded' | 'edited' | 'deleted';
  at: string;
  fact: Fact;
  /** What stands in its place. */
  kept?: Pick<Fact, 'id' | 'text'>;
  /** The pruning that logged it. */
  run?: string;
}

export interface Stored<Kept extends Fact = Fact> {
  fact: Kept;
  isNew: boolean;
  superseded: Fact[];
}

export interface Sighting {
  triplet: Triplet;
  as: 'learned' | 'recalled';
}

/** A record's latest state, as machines exchange it. Null once it has been deleted. */
export interface Change {
  id: string;
  project: string;
  changedAt: number;
  record: MemoryRecord | null;
}

/** A fact that is close in meaning to a query. */
export interface Neighbour {
  id: string;
  similarity: number;
}
