/** One state of a file or link. Null stands for no file. */
export interface Version {
  /** As git names the same bytes, so that a committed file need not be copied. */
  hash: string;
  /** With the type's bits, as `lstat` gives it. */
  mode: number;
  size: number;
}

export const isSame = (a: Version | null, b: Version | null): boolean => a?.hash === b?.hash && a?.mode === b?.mode;

/** What an agent does for one prompt, which is what one undo takes back. */
export interface TurnInfo {
  session: string;
  /** The prompt's entry in the session. */
  entry: string;
  agent: string;
  task: string;
}

export interface Turn extends TurnInfo {
  id: number;
  project: string;
  kind: 'work' | 'restore' | 'undo' | 'redo';
  at: number;
  /** The turn that an undo took back. */
  reverts: number | null;
  reverted: 0 | 1;
}

/**
 * Why a change may not be the turn's: another agent's command ran at the same time, the command ran long enough
 * for the person to have saved the file, or the file is older than the checkpoint that lacks it.
 */
export type Doubt = '' | 'agent' | 'person' | 'older';

export interface Change {
  path: string;
  agent: string;
  before: Version | null;
  after: Version | null;
  doubt: Doubt;
}

/** What putting one file back would do. */
export interface FilePlan {
  path: string;
  outcome: 'restore' | 'delete' | 'merge' | 'conflict' | 'lost';
  now: Version | null;
  /** For a conflict, what it was to have been. */
  next: Version | null;
  doubt: Doubt;
}

export type Applied = FilePlan & { done: boolean; error?: string };

export const isPossible = ({ outcome }: Pick<FilePlan, 'outcome'>): boolean =>
  outcome !== 'conflict' && outcome !== 'lost';

export const isChosenAtFirst = (file: FilePlan): boolean => isPossible(file) && ['', 'person'].includes(file.doubt);

export interface Checkpoint {
  id: number;
  project: string;
  label: string;
  automatic: 0 | 1;
  session_file: string;
  entry: string;
  manifest: string;
  at: number;
}

export interface CheckpointSummary {
  id: number;
  label: string;
  automatic: boolean;
  at: string;
}

/** What to go back from, or back to. */
export type Target = { turn: number } | { checkpoint: number };
