import { isUtf8 } from 'node:buffer';
import { Type } from 'typebox';
import { action, type Call } from '../../engine/actions/action.ts';
import { formatAge } from '../../engine/text/units.ts';
import { describeRewind, type Rewind, rewind } from '../../engine/undo/rewind.ts';
import type { Turn } from '../../engine/undo/types.ts';
import { CHOICES, CONVERSATION, confirmed, doneBy } from './choices.ts';

const kind = 'undo';

function latest({ engine: { undo, root, agents } }: Call, kinds: Turn['kind'][]): Promise<Turn | undefined> {
  return undo.thread.call('latest', { project: root, session: agents.conversation?.payer ?? '', kinds });
}

const describe =
  (command: string) =>
  (result: Rewind): string =>
    describeRewind(result) + (result.preview ? `\n${command} yes does it.` : '');

export const undo = action({
  name: 'undo',
  title: "Take back a turn's file changes",
  description: "Take back a turn's changes to files. Edits that anybody else made meanwhile or since are kept.",
  input: {
    id: Type.Optional(Type.Integer({ description: 'The turn, from change_list; the latest by default' })),
    ...CHOICES,
    ...CONVERSATION,
  },
  risk: 'write',
  tool: 'none',
  kind,
  slash: { name: 'undo', parse: confirmed },
  async run({ id, ...choices }, call) {
    const turn = await (id === undefined
      ? latest(call, ['work', 'restore'])
      : call.engine.undo.thread.call('turn', id));
    if (!turn) throw new Error('There is nothing to undo. /changes lists every turn that changed a file.');
    const subject = { target: { turn: turn.id }, task: turn.task, agent: turn.agent, place: { entry: turn.entry } };
    return rewind(call.engine, subject, doneBy(call, turn.task), choices);
  },
  text: describe('/undo'),
});

export const redo = action({
  name: 'redo',
  title: 'Bring back what was undone',
  description: 'Bring back the file changes that the latest undo took away.',
  input: CHOICES,
  risk: 'write',
  tool: 'none',
  kind,
  slash: { name: 'redo', parse: confirmed },
  async run(choices, call) {
    const turn = await latest(call, ['undo']);
    if (!turn) throw new Error('There is nothing to redo.');
    return rewind(
      call.engine,
      { target: { turn: turn.id }, task: turn.task, agent: turn.agent },
      doneBy(call, turn.task),
      choices,
    );
  },
  text: describe('/redo'),
});

export const change_list = action({
  name: 'change_list',
  title: 'See what agents have changed',
  description:
    'List the turns that changed files in this project, the latest first, with each file and who changed it.',
  input: {
    limit: Type.Optional(Type.Integer({ description: 'How many turns; 50 by default', minimum: 1, maximum: 500 })),
  },
  risk: 'read',
  tool: 'none',
  kind,
  slash: { name: 'changes' },
  run: async ({ limit }, { engine }) => ({ items: await engine.undo.turns(limit) }),
  text: ({ items }) =>
    items
      .flatMap(({ id, agent, task, at, undone, files }) => [
        `${id}. ${agent}, ${formatAge(at)}${undone ? ', undone' : ''}: ${task}`,
        ...files.map(({ action, path }) => `   ${action} ${path}`),
      ])
      .join('\n') || 'No agent has changed a file here.',
});

const content = (which: string): ReturnType<typeof Type.String> =>
  Type.String({ description: `A file's \`${which}\` from change_list`, pattern: '^([0-9a-f]{40})?$' });

export const change_diff = action({
  name: 'change_diff',
  title: 'Show the diff of a change',
  description: 'Get the difference between two recorded states of a file, with secrets redacted.',
  input: { before: content('before'), after: content('after') },
  risk: 'read',
  tool: 'none',
  kind,
  async run({ before, after }, { engine: { undo, root, secrets } }) {
    const hashes = [before, after];
    const found = await undo.thread.call('contents', { hashes: hashes.filter(Boolean), project: root });
    const sides = hashes.map((hash) => (hash ? found.shift() : new Uint8Array()));
    const [from, to] = sides.map((bytes) => {
      if (!bytes) throw new Error('That content is no longer kept.');
      return isUtf8(bytes) && !bytes.includes(0) ? secrets.fresh().text(Buffer.from(bytes).toString()) : undefined;
    });
    if (from === undefined || to === undefined) return { diff: 'It is not text, or not UTF-8.' };
    const { unifiedDiff } = await import('../../engine/text/diff.ts');
    return { diff: unifiedDiff(from, to) || 'No text that can be shown has changed.' };
  },
  text: ({ diff }) => diff,
});
