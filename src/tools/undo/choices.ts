import { Type } from 'typebox';
import type { Call } from '../../engine/actions/action.ts';
import type { TurnInfo } from '../../engine/undo/types.ts';

/** The input that undo, redo and restoring a checkpoint share. */
export const CHOICES = {
  preview: Type.Optional(Type.Boolean({ description: 'Only say what would happen to each file' })),
  paths: Type.Optional(Type.Array(Type.String(), { description: 'Put back only these files' })),
};

export const CONVERSATION = {
  conversation: Type.Optional(Type.Boolean({ description: 'Take the open conversation back too' })),
};

export function doneBy({ engine, caller }: Call, task: string): TurnInfo {
  const agent = caller.kind === 'agent' ? caller.agent : undefined;
  return { session: (agent ?? engine.agents.conversation)?.payer ?? '', entry: '', agent: agent?.name ?? 'you', task };
}

/** Where there is no screen to show the files on, a command previews until it is repeated with `yes`. */
export function confirmed(typed: string): { preview: boolean; conversation?: true } {
  const word = typed.toLowerCase();
  if (!/^(yes|all)?$/.test(word))
    throw new Error('Add "yes" to put the files back, or "all" for the conversation too.');
  return { preview: !word, ...(word === 'all' && { conversation: true }) };
}
