import { appendFileSync, renameSync, statSync } from 'node:fs';
import type { Stop } from '../../engine/feeds/feed.ts';
import { plainText } from '../../engine/text/escapes.ts';
import { MiB } from '../../engine/text/units.ts';

const LARGEST_LOG = MiB;
const BELL = String.raw`\x07`;
const TITLE_OR_NOTIFICATION = String.raw`\x1b[\]_][^\x07\x1b]*(?:\x07|\x1b\\)`;
const THROUGH_TMUX = String.raw`\x1bP(?:[^\x1b]|\x1b\x1b)*\x1b\\`;
const MODE_OR_QUERY = String.raw`\x1b\[(?:[<=>?][\d;]*\$?[a-z]|[\d;]*(?:[cnt]| q))`;
/** What is meant for the terminal and draws nothing. */
const SIGNALS = new RegExp([BELL, TITLE_OR_NOTIFICATION, THROUGH_TMUX, MODE_OR_QUERY].join('|'), 'g');

/** Writes to the terminal even while other output is diverted. */
export function draw(bytes: string): void {
  Object.getPrototypeOf(process.stdout).write.call(process.stdout, bytes);
}

function log(path: string, text: string): void {
  try {
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > LARGEST_LOG) renameSync(path, `${path}.old`);
    appendFileSync(path, text, { mode: 0o600 });
  } catch {
    // There is nowhere left to say so.
  }
}

/** Sends what an extension or a library prints to a log file, where it cannot draw over the screen. */
export function divertStrayOutput(path: string, redact: (text: string) => string): Stop {
  const restores = [process.stdout, process.stderr].map((stream) => {
    const original = stream.write;
    stream.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
      const text = typeof chunk === 'string' ? chunk : Buffer.from(chunk).toString();
      const signals = stream === process.stdout && text.match(SIGNALS);
      if (signals) draw(signals.join(''));
      const words = plainText(text.replace(SIGNALS, ''));
      if (words) log(path, redact(words));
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
