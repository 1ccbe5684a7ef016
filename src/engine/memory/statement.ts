// When two facts say the same thing, or opposite things.
import { createHash } from 'node:crypto';
import { stemOf } from '../search/terms.ts';
import type { Fact } from './types.ts';

const NEGATION = /\b(?:not|never|no longer|no more|no)\b/g;
const CONTRACTED: Record<string, string> = { ca: 'can', wo: 'will', sha: 'shall' };
/** Predicates that mean the same, by stem. */
const SYNONYMS = new Map(
  [
    ['depends on', 'requires', 'needs', 'relies on'],
    ['uses', 'makes use of', 'utilizes', 'utilises', 'employs'],
    ['calls', 'invokes'],
    ['generates', 'produces'],
    ['modifies', 'changes', 'alters'],
    ['defines', 'declares'],
    ['references', 'refers to'],
  ].flatMap((group) => group.map((verb): [string, string] => [verbOf(verb).key, group[0] ?? ''])),
);

/** A predicate without its negation, by stems: "uses" and "doesn't use" have one key and opposite polarities. */
export function verbOf(predicate: string): { key: string; polarity: Fact['polarity'] } {
  const spelt = predicate
    .replace(/(?<=[a-z])(?=[A-Z])|[_-]/g, ' ')
    .toLowerCase()
    .replace(/\bcannot\b/g, 'can not')
    .replace(
      /\b(\w+)n['’]t\b|\b(does|do|did|is|are)nt\b/g,
      (_, verb, bare) => `${CONTRACTED[verb] ?? verb ?? bare} not`,
    );
  const words = spelt.replace(NEGATION, '').match(/\S+/g) ?? [];
  const key = words.filter((word, index) => index > 0 || words.length === 1 || !/^(do|does|did)$/.test(word));
  return {
    key: key.map((word) => stemOf(word.replace(/^has$/, 'have'))).join(' '),
    polarity: (spelt.match(NEGATION)?.length ?? 0) % 2 ? 'negative' : 'positive',
  };
}

/** An entity however it is capitalised or quoted. */
export function entityKey(name: string): string {
  const key = name.normalize('NFKC').toLowerCase().replace(/\s+/g, ' ').trim();
  return key.replace(/^(["'`])(.+)\1$/, '$2').replace(/^\.\/(?=.)/, '');
}

export const digest = (text: string | Uint8Array): string =>
  createHash('sha256').update(text).digest('base64url').slice(0, 22);

/** What all triplets with this subject and predicate begin their claim with. */
export const slotOf = (subject: string, predicate: string): string =>
  `${entityKey(subject)}\n${verbOf(predicate).key}\n`;

/** Equal for a fact, its repetition and its denial. */
export function claimOf(fact: Fact): string {
  if (fact.kind === 'triplet') return slotOf(fact.subject, fact.predicate) + entityKey(fact.object);
  return digest(`${verbOf(fact.predicate ?? '').key}\n${fact.text.normalize().replace(/\s+/g, ' ')}`);
}

/** Drops only what cannot carry meaning. Order, numbers, signs, flags, negations and commas ("No, do it") all stay. */
function loosely(text: string): string {
  const words = text
    .normalize()
    .replace(/(?<=^|\s)\p{Lu}(?=\p{Ll})|^A /gu, (capital) => capital.toLowerCase())
    .replace(/(?<=[\p{L}\d])[.,;!]$/u, '')
    .split(/\s+/);
  return words.filter((word, index) => word && word !== 'the' && (index > 0 || !/^an?$/.test(word))).join(' ');
}

/** `job-runner` is the job runner, but `a-b.py` and `a_b.py` are two files. */
const spaced = (name: string): string => (/[./]/.test(name) ? name : name.replace(/(?<=\p{L})[-_](?=\p{L})/gu, ' '));

/** Whether it denies its claim, by its polarity or, in a record, by a predicate such as "does not prefer". */
export const isDenial = (fact: Fact): boolean =>
  fact.polarity === 'negative' || verbOf(fact.predicate ?? '').polarity === 'negative';

/** Equal for near-duplicates, and never for opposites. With `denies` reversed, it is the likeness of its opposites. */
export function likenessOf(fact: Fact, denies = isDenial(fact)): string {
  const { key } = verbOf(fact.predicate ?? '');
  const said = fact.kind === 'triplet' ? [fact.subject, fact.object].map(entityKey).map(spaced) : [fact.text];
  return digest([fact.kind, denies, SYNONYMS.get(key) ?? key, ...said.map(loosely)].join('\n'));
}
