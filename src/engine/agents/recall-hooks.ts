import type { ExtensionAPI, ExtensionContext, MessageRenderer } from '@earendil-works/pi-coding-agent';
import { wrapTextWithAnsi } from '@earendil-works/pi-tui';
import type { Engine } from '../engine.ts';
import type { Stop } from '../feeds/feed.ts';
import type { Memory } from '../memory/memory.ts';
import { type Occasion, type Recalled, recall, versionOf } from '../memory/recall.ts';
import { soulOf } from '../memory/soul.ts';
import { within } from '../patience.ts';
import { cut } from '../search/excerpt.ts';
import { fit } from '../text/cells.ts';
import { oneLine } from '../text/escapes.ts';
import { ownWords } from '../text/message.ts';
import { isOneShot } from './process-notices.ts';

const NOTICE = 'recall';
/** The first prompt waits this long for the last session to be indexed, and not for a whole backlog. */
const INDEXING_MS = 100;
/** After the key's echo. */
const WAKE_AFTER_MS = 15;
/** How often a conversation looks for what other conversations have said. */
const LOOK_EVERY_MS = 30_000;

const drawRecall: MessageRenderer<Recalled[]> = ({ details = [] }, { expanded }, theme) => {
  const linesAt = (width: number): string[] =>
    details.flatMap(({ text, note }, index) => {
      const lead = index ? ' '.repeat(12) : ` ${theme.fg('accent', '◇ recalled')} `;
      const [said, from] = [
        theme.fg('muted', oneLine(expanded ? text : cut(text, 0, width))),
        theme.fg('dim', oneLine(note)),
      ];
      if (!expanded) return fit(`${lead}${said}  ${from}`, width - 1);
      return wrapTextWithAnsi(`${said}  ${from}`, Math.max(8, width - 13)).map(
        (line, row) => (row ? ' '.repeat(12) : lead) + line,
      );
    });
  let drawn = { width: 0, lines: [''] };
  return {
    render(width) {
      if (drawn.width !== width) drawn = { width, lines: linesAt(width) };
      return drawn.lines;
    },
    invalidate() {},
  };
};

/** What the model has before it since the last compaction, and so needs no reminder of. */
function occasionOf({ sessionManager }: ExtensionContext): Occasion {
  const known = new Set<string>();
  let [since, firstKept] = [0, ''];
  for (const entry of sessionManager.getBranch().toReversed()) {
    if (entry.type === 'compaction') firstKept ||= entry.firstKeptEntryId;
    if (entry.type === 'custom_message' && entry.customType === NOTICE) {
      for (const one of (entry.details ?? []) as Recalled[]) if (one.id) known.add(versionOf(one));
    }
    if (entry.id !== firstKept) continue;
    since = Date.parse(entry.timestamp);
    break;
  }
  return { known, present: { session: sessionManager.getSessionId(), since } };
}

/** The database's thread ends when idle, and takes a while to start, so it is woken as a prompt is begun. */
function anticipate({ mode, ui }: ExtensionContext, memory: Memory): Stop {
  const wake = setTimeout(() => memory.isPromptNear() && memory.wake(), WAKE_AFTER_MS).unref();
  // Without a keyboard there is no warning.
  memory.isPromptNear = () => mode !== 'tui' || ui.getEditorText() !== '';
  const stop = ui.onTerminalInput(() => void wake.refresh());
  return () => {
    memory.isPromptNear = () => false;
    stop();
  };
}

/** Gives each turn SOUL.md, and each prompt whatever is remembered that bears on it. Neither can fail the turn. */
export function serveRecall(pi: ExtensionAPI, engine: Engine): void {
  const { memory } = engine;
  let indexing: Promise<unknown> | undefined;
  let lookedAt = 0;
  let stop: Stop = () => {};

  function catchUp(): Promise<void> {
    lookedAt = performance.now();
    return memory.catchUp();
  }

  pi.registerMessageRenderer(NOTICE, drawRecall);
  pi.on('session_start', (_, context) => {
    if (!isOneShot(context) && engine.settings.values.memory.recall === 'on') stop = anticipate(context, memory);
    indexing = catchUp();
    void memory.remote()?.then((remote) => remote.publish());
  });
  pi.on('session_shutdown', () => stop());
  pi.on('session_compact', () => {
    indexing = catchUp();
  });
  pi.on('agent_settled', (_, context) => {
    if (!isOneShot(context) && performance.now() - lookedAt > LOOK_EVERY_MS) void catchUp();
    void memory.upkeep();
  });
  pi.on('before_agent_start', async (event, context) => {
    try {
      const soul = soulOf(engine);
      if (soul) event.systemPromptOptions.sections.identity = soul;
      if (event.messageType !== 'user' || engine.settings.values.memory.recall === 'off') return undefined;
      if (indexing) await within(INDEXING_MS, indexing);
      indexing = undefined;
      const found = await recall(engine, ownWords(event.prompt), occasionOf(context));
      return found && { message: { customType: NOTICE, content: found.content, details: found.items, display: true } };
    } catch (error) {
      return memory.report(error);
    }
  });
}
