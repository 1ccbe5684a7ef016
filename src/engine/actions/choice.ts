import { type TEnum, Type } from 'typebox';

/** One of some words. It states its type, which TypeBox leaves out and some providers insist on. */
export const choice = <Words extends string[]>(words: readonly [...Words], description?: string): TEnum<Words> =>
  Type.Enum<Words>(words, { type: 'string', ...(description && { description }) });
