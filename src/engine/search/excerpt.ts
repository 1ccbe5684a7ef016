import type { Query } from './query.ts';
import { termsOf } from './terms.ts';

/** Never half of a character. */
export const cut = (text: string, from: number, to?: number): string =>
  text.slice(from, to).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, '');

/** The stretch of a text, of about this length, with the most of the query's words. */
export function excerpt(whole: string, query: Query, length: number): string {
  const text = whole.replace(/\s+/g, ' ').trim();
  if (text.length <= length) return text;
  const wanted = new Set(query.words);
  const hits = [...text.matchAll(/\S{1,40}/g)].flatMap(({ 0: token, index }) =>
    termsOf(token).words.flatMap((word) => (wanted.has(word) ? { word, index } : [])),
  );
  const wordsFrom = (start: number): number =>
    new Set(hits.filter(({ index }) => index >= start && index < start + length * 0.8).map(({ word }) => word)).size;
  const starts = [0, ...hits.slice(0, 50).map(({ index }) => text.lastIndexOf(' ', index - length / 5) + 1 || index)];
  const best = starts.reduce((most, start) => (wordsFrom(start) > wordsFrom(most) ? start : most));
  const from = Math.min(best, text.length - length);
  return `${from ? '…' : ''}${cut(text, from, from + length).trim()}${from + length < text.length ? '…' : ''}`;
}
