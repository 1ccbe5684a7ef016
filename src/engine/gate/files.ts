import { isUtf8 } from 'node:buffer';
import { statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import type { Agent } from '../agents/agent.ts';
import type { Engine } from '../engine.ts';
import { holdsHome, isInside, realPath, shortPath } from '../folders.ts';
import { MiB } from '../text/units.ts';
import { LARGEST_FILE } from '../undo/limits.ts';
import { mapStrings, restorePlaceholders } from '../vault/references.ts';
import type { Request, Shown } from './gate.ts';
import { reachedBy } from './guarded.ts';
import type { Step } from './step.ts';

export interface FileChange {
  path: string;
  content?: string;
  edits?: { oldText: string; newText: string }[];
}

const LARGEST_EDITED = 256 * MiB;

const sizeOf = (path: string): number | undefined => {
  try {
    return statSync(path).size;
  } catch {
    return undefined;
  }
};

function reachStep(engine: Engine, agent: Agent, path: string, recursive: boolean): Step | undefined {
  const hidden = agent.isSandboxed ? engine.sandbox.hiddenFrom(agent, path, recursive) : undefined;
  const guarded = reachedBy(path, engine.gate.guardedFor(agent), recursive) ?? hidden;
  return (
    guarded && {
      text: `reach ${path}`,
      guarded,
      risk: `It reaches ${guarded.what}, at ${shortPath(path, agent.root)}.`,
    }
  );
}

/** `read` opens one file, `grep` every file under a folder, and `ls` and `find` none. */
export function readRequest(engine: Engine, agent: Agent, tool: string, spelled: string): Request {
  const path = realPath(spelled);
  const opens = tool === 'read' || tool === 'grep' || agent.isSandboxed;
  const step = (opens && reachStep(engine, agent, path, tool === 'grep')) || { text: `read ${path}` };
  return { steps: [step], readsOnly: true, show: () => ({ detail: `${tool} ${path}` }) };
}

function riskOfWriting(engine: Engine, agent: Agent, path: string): string | undefined {
  const [name, size] = [shortPath(path, agent.root), sizeOf(path)];
  if (agent.isSandboxed && !engine.sandbox.mayWrite(agent, path))
    return `It writes ${name}, which is outside the sandbox.`;
  if (path.split('/').includes('.git') && !path.endsWith('/info/exclude'))
    return `It changes ${name}, which is git's own.`;
  if (size === undefined) return undefined;
  if (size > LARGEST_FILE) return `It changes ${name}, which is too large for undo.`;
  const temporary = realPath(tmpdir());
  const isScratch = isInside(path, temporary) && !isInside(agent.root, temporary) && !holdsHome(temporary);
  return isInside(path, agent.root) || isScratch ? undefined : `It changes ${name}, which is outside the project.`;
}

async function showChange(path: string, before: string, { content, edits = [] }: FileChange): Promise<Shown> {
  const { unifiedDiff } = await import('../text/diff.ts');
  const text = before.replaceAll('\r\n', '\n');
  const applies = edits.every(({ oldText }) => text.includes(oldText));
  const after = content ?? edits.reduce((edited, { oldText, newText }) => edited.replace(oldText, () => newText), text);
  // Pi matches an edit loosely, so one that does not apply here is shown by itself.
  const diff = applies
    ? unifiedDiff(content === undefined ? text : before, after)
    : edits.map(({ oldText, newText }) => unifiedDiff(oldText, newText)).join('\n');
  return { detail: `${path}\n${diff}`, format: 'diff' };
}

async function bytesOf(path: string): Promise<Buffer> {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats?.isFile() && stats.size <= LARGEST_EDITED ? readFile(path) : Buffer.alloc(0);
}

export function changeRequest(engine: Engine, agent: Agent, spelled: string, change: FileChange): Request {
  const path = realPath(spelled);
  const step = reachStep(engine, agent, path, false) ?? {
    text: `write ${path}`,
    risk: riskOfWriting(engine, agent, path),
  };
  const show = async (): Promise<Shown> => {
    const before = engine.secrets.fresh().text((await bytesOf(path)).toString());
    return showChange(path, before, change);
  };
  return { steps: [step], readsOnly: false, show };
}

/** The change as it is safe to make: with the file's secrets in their placeholders' places, and no byte spoilt. */
export async function madeSafe({ secrets }: Engine, path: string, change: FileChange): Promise<FileChange> {
  const bytes = await bytesOf(path);
  if (!isUtf8(bytes) && (change.edits || change.content?.includes('\ufffd'))) {
    throw new Error(
      `${change.path} is not UTF-8, and this tool would corrupt its other characters. It was left as it is. Change it with a command that keeps its bytes, such as LC_ALL=C sed -i, or ask before converting it with iconv.`,
    );
  }
  return { ...mapStrings(change, (text) => restorePlaceholders(text, bytes, secrets)), path: change.path };
}
