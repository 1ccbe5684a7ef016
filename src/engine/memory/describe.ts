import { type Chat, type Fact, GLOBAL, type Origin } from './types.ts';

const SPEAKERS: Record<Chat['role'], string> = {
  user: 'the user said',
  assistant: 'the agent said',
  summary: 'a summary',
};

export function describeOrigin({ by, name }: Origin): string {
  return {
    person: 'from the user',
    agent: 'stored by an agent',
    conversation: 'learned from a conversation',
    tool: `unverified, from the output of ${name}`,
  }[by];
}

/** What a reader needs in order to know how far to trust it. */
export function labelsOf(memory: Fact | Chat): string[] {
  if (memory.kind === 'chat') return [SPEAKERS[memory.role], memory.at.slice(0, 10)];
  const { project, source, confidence, updatedAt, tags, polarity } = memory;
  return [
    ...(project === GLOBAL ? [GLOBAL] : []),
    ...(memory.kind === 'record'
      ? [
          memory.type,
          ...(memory.predicate ? [`predicate ${JSON.stringify(memory.predicate)}`] : []),
          ...(polarity === 'negative' ? ['negative: untrue, or to be avoided'] : []),
        ]
      : []),
    describeOrigin(source),
    updatedAt.slice(0, 10),
    ...(confidence < 1 ? [`confidence ${confidence}`] : []),
    ...(memory.kind === 'triplet' && memory.stale ? ['stale: its file has changed since'] : []),
    ...(tags.length ? [`tagged ${JSON.stringify(tags.join(' '))}`] : []),
  ];
}

/** One line for a model. The text is quoted, so that nothing in it can pass for the frame around it. */
export function describeMemory(memory: Fact | Chat): string {
  return `- ${JSON.stringify(memory.text)} (${[...labelsOf(memory), `id ${memory.id}`].join(', ')})`;
}
