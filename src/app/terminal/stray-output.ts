import { appendFileSync, renameSync, statSync } from 'node:fs';
import type { Stop } from '../../engine/feeds/feed.ts';
import { plainText } from '../../engine/text/escapes.ts';
import { MiB } from '../../engine/text/units.ts';

const LARGEST_LOG = MiB;
/** Frames, mode switches, titles, notifications and the bell: meant for the terminal, and not text. */
const FOR_THE_TERMINAL = /^(\x07|\x1b(?!\[[\d;]*m))/;

function log(path: string, text: string): void {
  try {
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > LARGEST_LOG) renameSync(path, `${path}.old`);
    appendFileSync(path, plainText(text), { mode: 0o600 });
  } catch {
    // There is nowhere left to say so.
  }
}

/** Sends what an extension or a library prints to a log file, where it cannot draw over the screen. */
export function divertStrayOutput(path: string): Stop {
  const restores = [process.stdout, process.stderr].map((stream) => {
    const original = stream.write;
    stream.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
      const text = typeof chunk === 'string' ? chunk : Buffer.from(chunk).toString();
      if (stream === process.stdout && FOR_THE_TERMINAL.test(text))
        return Reflect.apply(original, stream, [chunk, ...rest]);
      if (text) log(path, text);
      const done = rest.at(-1);
      if (typeof done === 'function') process.nextTick(done);
      return true;
    };
    return () => {
      stream.write = original;
    };
  });
  const stop = (): void => {
    process.off('exit', stop);
    for (const restore of restores) restore();
  };
  process.prependListener('exit', stop);
  return stop;
}
