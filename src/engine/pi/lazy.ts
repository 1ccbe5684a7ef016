// What Pi builds as it loads, built on first use instead. Together these are a tenth of its start.
import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';

export function lazySegmenter(granularity: 'grapheme' | 'word'): Pick<Intl.Segmenter, 'segment'> {
  let segmenter: Intl.Segmenter | undefined;
  return {
    segment(text) {
      segmenter ??= new Intl.Segmenter(undefined, { granularity });
      return segmenter.segment(text);
    },
  };
}

let anyEmoji: RegExp | undefined;

/** `\p{RGI_Emoji}` takes 10 ms to compile. A lone symbol, such as a tick, does not need it. */
export const lazyEmojiPattern = {
  test(glyph: string): boolean {
    if (glyph.length === 1) return /\p{Emoji_Presentation}/u.test(glyph);
    // biome-ignore lint/complexity/useRegexLiterals: a literal is compiled when this file is parsed
    anyEmoji ??= new RegExp('^\\p{RGI_Emoji}$', 'v');
    return anyEmoji.test(glyph);
  },
};

/** Pi finds out by running the command. */
export function isOnPath(command: string): boolean {
  return (process.env.PATH ?? '').split(delimiter).some((folder) => {
    try {
      accessSync(join(folder, command), constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}
