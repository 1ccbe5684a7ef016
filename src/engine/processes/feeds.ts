import { type Feed, feed } from '../feeds/feed.ts';
import { KiB, untilNextTick } from '../text/units.ts';
import type { ProcessSummary, StreamName } from './job.ts';
import { fullLogNote } from './report.ts';
import type { Supervisor } from './supervisor.ts';

/** A reader that falls further behind than this skips ahead, so that a flood cannot hold up the keys. */
const MOST_BEHIND = 256 * KiB;

export interface OutputArgs {
  id: string;
  stream: StreamName;
  /** The `cursor` of an earlier update, to go on from there. */
  cursor?: number;
}

export interface OutputUpdate {
  /** What was printed since the last update, escape sequences and all. */
  text: string;
  cursor: number;
  /** Output just before `text` that was left out, and where to find it. */
  skipped?: { bytes: number; note: string };
}

export function processesFeed(supervisor: Supervisor): Feed<ProcessSummary[]> {
  return feed((changed) => {
    let tick: NodeJS.Timeout | undefined;
    const unwatch = supervisor.changed.on(changed);
    return {
      read() {
        const processes = supervisor.jobs.map((job) => job.summary());
        const running = processes.filter(({ state }) => state === 'running').map(({ durationMs }) => durationMs);
        clearTimeout(tick);
        if (running.length) tick = setTimeout(changed, untilNextTick(running)).unref();
        return processes;
      },
      stop() {
        unwatch();
        clearTimeout(tick);
      },
    };
  });
}

export function outputFeed(supervisor: Supervisor, { id, stream, cursor: start = 0 }: OutputArgs): Feed<OutputUpdate> {
  return feed((changed) => {
    const job = supervisor.get(id);
    const log = job.logs[stream];
    let cursor = Math.min(start, log.size);
    let first = true;
    return {
      read() {
        const { text, from, to } = log.read(first ? cursor : Math.max(cursor, log.size - MOST_BEHIND));
        // Up to three bytes are the rest of a character, not lost output.
        const skipped = from > cursor + 3 ? { bytes: from - cursor, note: fullLogNote(log) } : undefined;
        [cursor, first] = [to, false];
        return { text, cursor, skipped };
      },
      stop: job.changed.on(changed),
    };
  });
}
