import { existsSync } from 'node:fs';
import type { Engine } from '../engine.ts';
import { shortPath } from '../folders.ts';
import { counted } from '../text/units.ts';
import type { Applied } from './types.ts';
import { type FilePlan, isChosenAtFirst, type Target, type TurnInfo } from './types.ts';

const MOST_NAMED = 20;

const NOTES: Record<string, string> = {
  conflict: 'changed since, in the same lines',
  lost: 'its earlier content is no longer in git',
  agent: "may be another agent's",
  person: 'changed during a long command; yours?',
  older: 'was there, but ignored',
};

export interface FileOutcome {
  path: string;
  outcome: FilePlan['outcome'];
  /** Whether it was put back or, in a preview, would be. */
  chosen: boolean;
  /** Why it is left alone unless chosen, or cannot be put back. */
  note: string;
  /** Names of its contents, for `change_diff`. */
  now: string;
  next: string;
}

/** What an undo, a redo or a checkpoint's restoring did, or would do. */
export interface Rewind {
  id: number;
  /** The turn's prompt, or the checkpoint's label. */
  task: string;
  agent: string;
  preview: boolean;
  files: FileOutcome[];
  /** Whether the conversation went back too or, in a preview, could. */
  conversation: boolean;
}

export interface Choices {
  preview?: boolean;
  paths?: string[];
  conversation?: boolean;
}

/** A place in a conversation. Without a file, it is in the one that is open. */
export interface Place {
  entry: string;
  file?: string;
}

function outcomeOf(file: FilePlan & Partial<Applied>, root: string): FileOutcome {
  const { path, outcome, now, next, doubt, done = isChosenAtFirst(file), error } = file;
  const note = error ?? NOTES[outcome] ?? NOTES[doubt] ?? '';
  return { path: shortPath(path, root), outcome, chosen: done, note, now: now?.hash ?? '', next: next?.hash ?? '' };
}

export function describeRewind({ files, preview, conversation, task }: Rewind): string {
  const verbs = preview
    ? { restore: 'Would restore', merge: 'Would merge', delete: 'Would delete' }
    : { restore: 'Restored', merge: 'Merged', delete: 'Deleted' };
  const line = ({ path, outcome, chosen, note }: FileOutcome): string =>
    chosen
      ? `${verbs[outcome as keyof typeof verbs]} ${path}${preview && note ? ` (${note})` : ''}`
      : `Kept ${path}${note && `: ${note}`}`;
  const named = files.toSorted((a, b) => Number(a.chosen) - Number(b.chosen)).slice(0, MOST_NAMED);
  return [
    ...(files.length ? named.map(line) : [`No file needed changing for "${task}".`]),
    ...(files.length > named.length ? [`And ${counted(files.length - named.length, 'more file')}.`] : []),
    ...(conversation && !preview ? ['The conversation went back too.'] : []),
  ].join('\n');
}

async function goBack(engine: Engine, { entry, file }: Place): Promise<void> {
  const session = engine.agents.conversation?.session;
  const commands = session?.extensionRunner.createCommandContext();
  if (!file || file === session?.sessionFile) await commands?.navigateTree(entry);
  else await commands?.switchSession(file, { withSession: async (next) => void (await next.navigateTree(entry)) });
}

/** Puts files back, and with them the conversation if that is wanted. Otherwise its model is told what has changed. */
export async function rewind(
  engine: Engine,
  subject: { target: Target; task: string; agent: string; place?: Place },
  by: TurnInfo,
  { preview = false, paths, conversation = false }: Choices,
): Promise<Rewind> {
  const { undo, root, agents } = engine;
  const { target, task, agent, place } = subject;
  const session = agents.conversation?.session;
  const isPerson = by.agent === 'you';
  const canGoBack = Boolean(
    isPerson &&
      session &&
      place?.entry &&
      (place.file ? existsSync(place.file) : session.sessionManager.getEntry(place.entry)),
  );
  const about = { id: 'turn' in target ? target.turn : target.checkpoint, task, agent, preview };
  const planned = preview || paths ? await undo.thread.call('plan', target) : [];
  if (preview) return { ...about, files: planned.map((file) => outcomeOf(file, root)), conversation: canGoBack };

  if (isPerson && session && !session.isIdle)
    throw new Error('Pi is still working. Stop it with Esc, or wait, and try again.');
  if (conversation && !canGoBack)
    throw new Error('The conversation cannot go back there from here. Leave out "conversation".');
  const byName = new Map(
    planned.flatMap(({ path }) => [[path, path] as const, [shortPath(path, root), path] as const]),
  );
  const stray = paths?.find((name) => !byName.has(name));
  if (stray) throw new Error(`${stray} is not among the files to put back. Nothing was changed.`);
  const applied = await undo.apply(
    target,
    by,
    paths?.map((name) => byName.get(name) as string),
  );
  const result = { ...about, files: applied.map((file) => outcomeOf(file, root)), conversation };
  if (conversation && place) await goBack(engine, place);
  else if (isPerson && applied.some(({ done }) => done)) {
    const content = `The user put files back with undo, redo or a checkpoint. Read them again before you change them.\n${describeRewind(result)}`;
    await session?.sendCustomMessage({ customType: 'files-put-back', content, display: false }, { triggerTurn: false });
  }
  return result;
}
