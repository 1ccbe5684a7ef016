import { type Period, periodIn } from './periods.ts';
import { stemOf, termsOf } from './terms.ts';
import { EVERYDAY_WORDS, STOP_WORDS } from './vocabulary.ts';

export interface QueryTerm {
  text: string;
  /** A `topic` is what the query is about. The others help to rank, and say little of relevance. */
  role: 'topic' | 'everyday' | 'join' | 'time';
}

export interface Query {
  /** As typed, without the quotes around it. */
  literal: string;
  terms: QueryTerm[];
  words: string[];
  /** Each two neighbouring words, as typed but in lower case. */
  phrases: string[];
  period: Period | undefined;
  isQuestion: boolean;
}

/** A long prompt says what it is about in its beginning and its end, around whatever was pasted. */
const LONGEST = 2000;
const MOST_TERMS = 48;

let everyday: Set<string> | undefined;

/** Any text is a query. It has no operators, so it cannot be malformed. */
export function parseQuery(typed: string): Query {
  const text = typed.length > LONGEST ? `${typed.slice(0, LONGEST / 2)} ${typed.slice(-LONGEST / 2)}` : typed;
  everyday ??= new Set(EVERYDAY_WORDS.map(stemOf));
  const { words, joins } = termsOf(text);
  const period = periodIn(text);
  const timeWords = termsOf(period?.words ?? '').words;
  const roles = new Map<string, QueryTerm['role']>();
  for (const word of words)
    roles.set(word, timeWords.includes(word) ? 'time' : everyday.has(word) ? 'everyday' : 'topic');
  const ends = <Item>(items: Item[], most: number): Item[] =>
    items.length > most ? [...items.slice(0, most / 2), ...items.slice(-most / 2)] : items;
  const terms = [
    ...ends([...roles], MOST_TERMS).map(([text, role]) => ({ text, role })),
    ...ends([...new Set(joins)], MOST_TERMS / 4).flatMap((text) =>
      roles.has(text) ? [] : { text, role: 'join' as const },
    ),
  ];
  const tokens = text.toLowerCase().match(/[\w'+#]+/g) ?? [];
  const pairs = tokens.slice(1).map((token, index) => [tokens[index] ?? '', token]);
  const phrases = pairs.filter((pair) => !pair.some((token) => STOP_WORDS.has(token))).map((pair) => pair.join(' '));
  return {
    isQuestion: /[?？]\s*$|^\s*(how|what|when|where|which|who|why)\b/i.test(text),
    phrases: ends(phrases, MOST_TERMS / 2),
    literal: text.trim().replace(/^(["'`])(.+)\1$/s, '$2'),
    terms,
    words,
    period,
  };
}
