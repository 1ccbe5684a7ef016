import { Type } from 'typebox';
import { action, type Call } from '../../engine/actions/action.ts';
import { choice } from '../../engine/actions/choice.ts';
import { counted, DAY_MS, formatAge } from '../../engine/text/units.ts';
import { describeRewind, type Rewind, rewind } from '../../engine/undo/rewind.ts';
import type { Checkpoint, CheckpointSummary } from '../../engine/undo/types.ts';
import { CHOICES, CONVERSATION, confirmed, doneBy } from './choices.ts';

type Result =
  | CheckpointSummary
  | { items: CheckpointSummary[] }
  | Rewind
  | { removed: number }
  | { session: string | null; checkpoints: number; latest: CheckpointSummary | null };

const summaryOf = ({ id, label, automatic, at }: Checkpoint): CheckpointSummary => ({
  id,
  label,
  automatic: automatic === 1,
  at: new Date(at).toISOString(),
});

const line = ({ id, label, at }: CheckpointSummary): string => `${id}. ${label} (${formatAge(at)})`;

const saved = ({ engine }: Call): Promise<Checkpoint[]> => engine.undo.thread.call('checkpoints', engine.root);

async function find(call: Call, id: number | undefined, label: string | undefined): Promise<Checkpoint> {
  if (id === undefined && !label) throw new Error('Restoring needs an id or a label.');
  const all = await saved(call);
  const found =
    all.find((one) => (id === undefined ? one.label.toLowerCase() === label?.trim().toLowerCase() : one.id === id)) ??
    all.find((one) => id === undefined && String(one.id) === label);
  if (!found) throw new Error(`This project has no checkpoint "${id ?? label}".`);
  return found;
}

export const session = action({
  name: 'session',
  title: 'Save or restore checkpoints',
  description:
    "Save, list and restore named checkpoints of the project's files and the conversation. `compact` removes old checkpoints.",
  input: {
    action: choice(
      ['status', 'checkpoint', 'save', 'list', 'restore', 'compact'],
      '`save` is the same as `checkpoint`',
    ),
    label: Type.Optional(Type.String({ description: 'The name to save under, or to restore', maxLength: 200 })),
    id: Type.Optional(Type.Integer({ description: 'The checkpoint to restore' })),
    max_age_days: Type.Optional(Type.Number({ description: 'What `compact` keeps; 30 by default', minimum: 0 })),
    ...CHOICES,
    ...CONVERSATION,
  },
  risk: 'write',
  tool: 'searchable',
  kind: 'checkpoints',
  slash: {
    name: 'checkpoint',
    parse(typed) {
      const [, label, word = ''] = /^restore\s+(.+?)(?:\s+(yes|all))?$/is.exec(typed) ?? [];
      if (label) return { action: 'restore', label, ...confirmed(word) };
      return /^(list|restore)?$/i.test(typed)
        ? { action: 'list' }
        : { action: 'save', label: typed.replace(/^save\b\s*/i, '') };
    },
  },
  judge({ action, id, label, preview, max_age_days }) {
    const risks: Record<string, string> = {
      restore: `It puts every file back as it was at the checkpoint "${id ?? label}", your own edits too.`,
      compact: `It removes the checkpoints that are more than ${max_age_days ?? 30} days old.`,
    };
    return {
      steps: [{ text: `tool session ${action}`, risk: action === 'restore' && preview ? undefined : risks[action] }],
    };
  },
  async run({ action, label, id, max_age_days = 30, ...choices }, call): Promise<Result> {
    const { undo, root, agents } = call.engine;
    if (action === 'checkpoint' || action === 'save')
      return summaryOf(await undo.checkpoint(label?.trim() || 'unnamed'));
    if (action === 'compact') {
      return {
        removed: await undo.thread.call('prune', { project: root, before: Date.now() - max_age_days * DAY_MS }),
      };
    }
    if (action === 'restore') {
      const { id: checkpoint, label: task, entry, session_file: file } = await find(call, id, label);
      const subject = { target: { checkpoint }, task, agent: '', place: { entry, file } };
      return rewind(call.engine, subject, doneBy(call, `Restore the checkpoint "${task}"`), choices);
    }
    const items = (await saved(call)).map(summaryOf);
    if (action === 'list') return { items };
    return { session: agents.conversation?.payer ?? null, checkpoints: items.length, latest: items[0] ?? null };
  },
  text(result) {
    if ('items' in result)
      return result.items.map(line).join('\n') || 'There are no checkpoints. /checkpoint NAME saves one.';
    if ('files' in result) return describeRewind(result) + (result.preview ? '\nRepeat it with "yes" to do it.' : '');
    if ('removed' in result) return `Removed ${counted(result.removed, 'checkpoint')}.`;
    if ('label' in result) return `Saved checkpoint ${result.id}, "${result.label}".`;
    return `${counted(result.checkpoints, 'checkpoint')}.${result.latest ? ` The latest is ${line(result.latest)}` : ''}`;
  },
});
