import { once } from '../once.ts';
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

const HAN_RUN = /([\u4e00-\u9fff]{3,})/;
/** Japanese writes its particles and endings in hiragana. */
const KANA_GRAMMAR = /^[\u3041-\u309f]+$/;

const everyday = once(() => new Set(EVERYDAY_WORDS.map(stemOf)));
const segmenter = once(() => new Intl.Segmenter('zh', { granularity: 'word' }));

/** Shows which pairs of characters only straddle two words. Lone characters stay together: they may be a new word. */
function withHanWordsApart(text: string): string {
  const apart = (run: string): string =>
    Array.from(segmenter().segment(run), ({ segment }) => (segment.length > 1 ? ` ${segment} ` : segment)).join('');
  return text.replace(new RegExp(HAN_RUN, 'g'), apart);
}

/** Any text is a query. It has no operators, so it cannot be malformed. */
export function parseQuery(typed: string): Query {
  const text = typed.length > LONGEST ? `${typed.slice(0, LONGEST / 2)} ${typed.slice(-LONGEST / 2)}` : typed;
  const { words, joins } = termsOf(text);
  const period = periodIn(text);
  const timeWords = termsOf(period?.words ?? '').words;
  const wholeWords = new Set(HAN_RUN.test(text) ? termsOf(withHanWordsApart(text)).words : words);
  const roleOf = (word: string): QueryTerm['role'] => {
    if (timeWords.includes(word)) return 'time';
    if (!wholeWords.has(word) || KANA_GRAMMAR.test(word)) return 'join';
    return everyday().has(word) ? 'everyday' : 'topic';
  };
  const roles = new Map(words.map((word) => [word, roleOf(word)]));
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
