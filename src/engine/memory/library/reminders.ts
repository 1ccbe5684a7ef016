// Which memories, if any, are worth putting before the model with a prompt.
import { excerpt } from '../../search/excerpt.ts';
import { parseQuery, type Query } from '../../search/query.ts';
import { termsOf } from '../../search/terms.ts';
import { type Chat, CONFIDENCE, type Fact } from '../types.ts';
import type { Finder, Found, Search } from './finder.ts';

export interface Reminding extends Pick<Search, 'place' | 'query' | 'kinds' | 'near' | 'present'> {
  /** The prompt asks about an earlier conversation, so a looser match will do. */
  isAboutThePast: boolean;
}

export interface Reminders {
  facts: Fact[];
  chat: Chat[];
}

const CONSIDERED = 24;
const MOST = { asked: 6, unasked: 3 };
/** In bytes, as the budget is. */
const LONGEST = { fact: 700, chat: 420 };
/** How much of what the prompt is about a memory has to cover. Chat is plentiful and was never chosen, so needs more. */
const SHARE = { fact: 0.3, askedChat: 0.4, chat: 0.7 };
/** One that scores less than this share of the best is only padding. */
const TAIL = 0.4;

const charactersIn = (bytes: number, text: string): number =>
  Math.round((bytes * text.length) / Buffer.byteLength(text));

/** The same request made before, if only for another ticket or port, says nothing new and may mislead. */
function repeats({ role, text }: Chat, { words, literal }: Query): boolean {
  if (role !== 'user' || text.length > 2 * literal.length + 20) return false;
  return termsOf(text).words.every((word) => words.includes(word) || /\d/.test(word));
}

function isRelevant(
  { memory, share, topics, similarity, isOfPeriod }: Found,
  query: Query,
  isAboutThePast: boolean,
): boolean {
  if (memory.kind !== 'chat')
    return (
      memory.confidence >= CONFIDENCE.recalled && (similarity !== undefined || (topics > 0 && share >= SHARE.fact))
    );
  const isClose = isAboutThePast
    ? isOfPeriod || (topics > 0 && share >= SHARE.askedChat)
    : topics > 1 && share >= SHARE.chat;
  return isClose && !repeats(memory, query);
}

export function remindersFor(finder: Finder, { isAboutThePast, ...search }: Reminding): Reminders {
  const query = parseQuery(search.query);
  const best = <Memory extends Fact | Chat>(isChat: boolean, length: number): Memory[] => {
    const kinds = search.kinds.filter((kind) => (kind === 'chat') === isChat);
    const found = finder.find({ ...search, kinds, limit: CONSIDERED, isQuick: true }, query);
    const relevant = found.filter((one) => isRelevant(one, query, isAboutThePast));
    return relevant
      .filter(({ score }) => score >= TAIL * (relevant[0]?.score ?? 0))
      .slice(0, isChat && !isAboutThePast ? MOST.unasked : MOST.asked)
      .map(
        ({ memory }) => ({ ...memory, text: excerpt(memory.text, query, charactersIn(length, memory.text)) }) as Memory,
      );
  };
  return { facts: best(false, LONGEST.fact), chat: best(true, LONGEST.chat) };
}
