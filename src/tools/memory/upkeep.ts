import { Type } from 'typebox';
import { action } from '../../engine/actions/action.ts';
import { counted, formatBytes } from '../../engine/text/units.ts';
import { kind } from './shared.ts';

export const memory_status = action({
  name: 'memory_status',
  title: 'Show what memory holds',
  description: "Count this project's memories, and show the state of indexing, learning, embeddings and PostgreSQL.",
  input: {},
  risk: 'read',
  tool: 'none',
  kind,
  async run(_, { engine: { memory, store, settings, secrets } }) {
    const { postgres_url, embeddings } = settings.values.memory;
    await memory.pull();
    const remote = await memory.remote();
    const stateOf = (isSet: string, fault: string | undefined): string =>
      isSet ? secrets.fresh().text(fault ?? 'on') : 'off';
    return {
      project: memory.place.project,
      ...(await store.thread.call('holdings', memory.place)),
      learning: await memory.learning.consent(),
      queued: (await memory.learning.queued()).count,
      embeddings: stateOf(embeddings.url, remote?.embedding.fault),
      postgres: stateOf(postgres_url, remote?.sharing.fault),
    };
  },
  text: ({ records, triplets, messages, unread, learning, queued, embeddings, postgres, unsent }) =>
    [
      `${counted(records, 'record')}, ${counted(triplets, 'triplet')}, ${counted(messages, 'message')}${unread ? `, ${formatBytes(unread)} still to index` : ''}`,
      `Learning: ${learning}, ${queued} queued`,
      `Embeddings: ${embeddings}`,
      `PostgreSQL: ${postgres}${unsent ? `, ${counted(unsent, 'change')} to send` : ''}`,
    ].join('\n'),
});

export const memory_learn = action({
  name: 'memory_learn',
  title: 'Learn triplets from recent turns now',
  description: 'Have a model learn triplets from what is queued, now, within the daily cap.',
  input: {},
  risk: 'write',
  tool: 'none',
  kind,
  async run(_, { engine: { memory }, signal }) {
    const learned = await memory.learning.run(signal);
    if (learned === undefined) throw new Error("This project's queue is being learned from already.");
    return { learned };
  },
  text: ({ learned }) => `Learned ${counted(learned, 'triplet')}.`,
});

export const memory_prune = action({
  name: 'memory_prune',
  title: 'Prune memory now',
  description: 'Take out what has expired and merge near-duplicates, in every project, as is done once a day.',
  input: {},
  risk: 'write',
  tool: 'none',
  kind,
  async run(_, { engine: { store, memory } }) {
    const { id = null, expired = 0, merged = 0 } = (await store.thread.call('pruneFacts', 'now')) ?? {};
    await memory.changed();
    return { id, expired, merged };
  },
  text: ({ expired, merged }) => `${expired} expired and ${merged} merged.`,
});

export const memory_removed = action({
  name: 'memory_removed',
  title: 'List memories that can be restored',
  description:
    "List this project's memories that expired, were merged or superseded, or that an agent changed, newest first.",
  input: { limit: Type.Optional(Type.Integer({ description: '100 by default', minimum: 1, maximum: 100_000 })) },
  risk: 'read',
  tool: 'none',
  kind,
  async run({ limit = 100 }, { engine: { store, memory, secrets } }) {
    return { items: secrets.fresh().data(await store.thread.call('removedFacts', { place: memory.place, limit })) };
  },
  text: ({ items }) =>
    items.map(({ fact, reason }) => `${fact.id} ${reason}: ${fact.text}`).join('\n') || 'Nothing has been removed.',
});

export const memory_restore = action({
  name: 'memory_restore',
  title: 'Restore a removed memory',
  description:
    'Put back a removed memory, or all that one pruning took from this project. What had expired no longer does.',
  input: { id: Type.String({ description: "The memory's id, or the pruning's" }) },
  risk: 'write',
  tool: 'none',
  kind,
  async run({ id }, { engine: { store, memory } }) {
    const restored = await store.thread.call('restoreFacts', { place: memory.place, id: id.trim() });
    if (restored.length === 0)
      throw new Error(`Nothing removed from this project has the id "${id}". memory_removed lists them.`);
    await memory.changed();
    return { ids: restored.map((fact) => fact.id) };
  },
  text: ({ ids }) => `Restored ${counted(ids.length, 'memory', 'memories')}.`,
});
