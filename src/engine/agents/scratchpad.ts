import type { ExtensionAPI, ExtensionContext, SessionEntry } from '@earendil-works/pi-coding-agent';
import type { Stop } from '../feeds/feed.ts';

export const SCRATCHPAD = 'scratchpad';

/** It is kept in the session's own entries, so it follows a resume, a fork and a rewind. */
export function scratchpadIn(branch: SessionEntry[]): string {
  const latest = branch.findLast((entry) => entry.type === 'custom' && entry.customType === SCRATCHPAD);
  return latest?.type === 'custom' ? String(latest.data ?? '') : '';
}

/** Puts the scratchpad behind a compaction's summary, word for word, as it was then. */
export function serveScratchpad(pi: ExtensionAPI): void {
  let stop: Stop = () => {};

  function follow(_: unknown, { sessionManager }: ExtensionContext): void {
    const branch = sessionManager.getBranch();
    const notes = scratchpadIn(branch.slice(0, branch.findLastIndex(({ type }) => type === 'compaction') + 1));
    stop();
    // Only while there is one: any handler of this event costs each request a copy of the conversation.
    if (!notes) return;
    stop = pi.on('context', ({ messages }) => ({
      messages: messages.map((message) =>
        message.role === 'compactionSummary'
          ? { ...message, summary: `${message.summary}\n\nYour scratchpad:\n${notes}` }
          : message,
      ),
    }));
  }

  pi.on('session_start', follow);
  pi.on('session_compact', follow);
  pi.on('session_tree', follow);
}
