import type { ExtensionAPI, ExtensionContext, SessionEntry } from '@earendil-works/pi-coding-agent';
import type { Engine } from '../engine.ts';
import type { Stop } from '../feeds/feed.ts';
import type { Lesson } from '../memory/extraction.ts';
import { cut } from '../search/excerpt.ts';
import { ownWords, textOf } from '../text/message.ts';
import { scrubKeys } from '../vault/key-patterns.ts';
import { isOneShot } from './process-notices.ts';

const SHORTEST = 50;
const LONGEST = 2000;
/** More than is kept, so that a secret is whole when it is looked for. */
const SCRUBBED = 20_000;
const MOST_OUTPUTS = 4;
/** Their output is memory itself, secrets, or only a receipt. */
const UNTAUGHT = /^(memory_|triplet_|vault_|scratchpad$|tool_search$|edit$|write$|bg_(start|list|kill)$)/;
/** Opening the database can wait until the first prompt is on its way. */
const ATTEND_AFTER_MS = 1000;

const ends = (text: string, length: number): string =>
  text.length > length ? `${cut(text, 0, length * 0.7)}\n…\n${cut(text, -length * 0.3)}` : text;

/** The exchanges among some entries, and the last few outputs that say something. */
function lessonsIn(entries: SessionEntry[], session: string, clean: (text: string) => string): Lesson[] {
  const exchanges: Lesson[] = [];
  const outputs: Lesson[] = [];
  const subjects = new Map<string, string>();
  let [asked, answered] = ['', ''];
  for (const entry of entries) {
    if (entry.type !== 'message') continue;
    const { message, id: entryId } = entry;
    const at = Date.parse(entry.timestamp);
    if (message.role === 'user') {
      [asked, answered] = [`User: ${clean(ownWords(textOf(message.content)))}`, ''];
      exchanges.push({ text: asked, at, source: { by: 'conversation', session, entryId } });
    } else if (message.role === 'assistant') {
      for (const part of message.content)
        if (part.type === 'toolCall')
          subjects.set(part.id, String(part.arguments?.path ?? part.arguments?.command ?? ''));
      answered = textOf(message.content) || answered;
      Object.assign(exchanges.at(-1) ?? {}, { at, answered });
    } else if (message.role === 'toolResult' && !UNTAUGHT.test(message.toolName)) {
      const [text, subject] = [textOf(message.content), subjects.get(message.toolCallId) ?? ''];
      const source = { by: 'tool', name: message.toolName, session, entryId } as const;
      if (text.length >= SHORTEST && !/(^|[\s/])\.env\b/.test(subject))
        outputs.push({ text: `${subject.slice(0, 300)}\n${text}`, at, source });
    }
  }
  const spoken = exchanges.map(({ answered, text, ...lesson }: Lesson & { answered?: string }) => ({
    ...lesson,
    text: answered ? `${text}\nAgent: ${clean(answered)}` : text,
  }));
  return [
    ...outputs.slice(-MOST_OUTPUTS).map((lesson) => ({ ...lesson, text: clean(lesson.text) })),
    ...spoken.filter(({ text }) => text.length >= SHORTEST),
  ];
}

/** Queues each turn for learning, and sets learning to work at a start and when the person agrees to it. */
export function serveLearning(pi: ExtensionAPI, { memory, store, secrets, settings }: Engine): void {
  const { learning } = memory;
  let stops: Stop[] = [];
  /** The last entry from before the turn, which has been queued or is old history. */
  let mark: string | null | undefined;

  function queueTurn({ sessionManager }: ExtensionContext): void {
    // With --no-session the user has asked for nothing to be kept.
    if (mark === undefined || !sessionManager.getSessionFile() || settings.values.memory.learn === 'off') return;
    const entries: SessionEntry[] = [];
    for (
      let entry = sessionManager.getLeafEntry();
      entry && entry.id !== mark;
      entry = sessionManager.getEntry(entry.parentId ?? '')
    )
      entries.unshift(entry);
    mark = undefined;
    const clean = (text: string): string => ends(scrubKeys(secrets.known().text(ends(text, SCRUBBED))), LONGEST);
    learning.enqueue(lessonsIn(entries, sessionManager.getSessionId(), clean)).catch((error) => memory.report(error));
  }

  pi.on('before_agent_start', (_, { sessionManager }) => {
    mark = sessionManager.getLeafId();
  });
  pi.on('agent_settled', (_, context) => queueTurn(context));
  pi.on('session_start', (_, context) => {
    if (isOneShot(context)) return;
    const timer = setTimeout(() => {
      if (store.exists) void Promise.all([learning.attend(), memory.upkeep()]);
      stops.push(store.bells.on('offers', () => void learning.attend()));
    }, ATTEND_AFTER_MS).unref();
    stops = [() => clearTimeout(timer)];
  });
  pi.on('session_shutdown', (_, context) => {
    queueTurn(context);
    for (const stop of stops.splice(0)) stop();
  });
}
