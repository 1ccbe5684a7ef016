import { type ReactNode, useState } from 'react';
import type { Client } from '../../engine/client.ts';
import { type Chat, type Fact, GLOBAL } from '../../engine/memory/types.ts';
import { excerpt } from '../../engine/search/excerpt.ts';
import { parseQuery } from '../../engine/search/query.ts';
import { oneLine, plainText } from '../../engine/text/escapes.ts';
import { counted, formatAge, formatBytes } from '../../engine/text/units.ts';
import { useAction, useCall } from '../kit/calls.ts';
import { Field } from '../kit/field.tsx';
import { Empty, Fault, Frame, Lines, Room, Rule } from '../kit/frame.tsx';
import type { Binding } from '../kit/keys.ts';
import { Confirm, Prompt } from '../kit/prompt.tsx';
import { type Overlay, useFeed, useHandler, usePlace } from '../kit/surface.ts';
import { type Column, Table } from '../kit/table.tsx';
import { styledTriplet, WithDetail } from '../memory-view.tsx';
import { TripletPrompt } from './triplets.tsx';

interface Row {
  memory: Fact | Chat;
  label: string;
  at: string;
  note?: string;
}

type Step = { ask: 'search' } | { ask: 'new'; project?: string } | { ask: 'edit' | 'deletion'; memory: Fact | Chat };

const LISTED = 1000;
const FOUND = 30;
/** The field is one line, so a record's own lines are shown joined by this. */
const LINE_BREAK = '⏎';

function rowOf(memory: Fact | Chat): Row {
  if (memory.kind === 'chat') return { memory, label: memory.role === 'user' ? 'you' : 'agent', at: memory.at };
  return { memory, label: memory.kind === 'record' ? memory.type : 'triplet', at: memory.updatedAt };
}

async function rowsFor(client: Client, query: string, showsRemoved: boolean): Promise<Row[]> {
  if (showsRemoved) {
    const { items } = await client.call('memory_removed', { limit: LISTED });
    return items.map(({ fact, reason, at, kept }) => ({
      memory: fact,
      label: reason,
      at,
      note: kept && `In its place: ${kept.text}`,
    }));
  }
  if (query.trim()) return (await client.call('memory_search', { query, k: FOUND })).results.map(rowOf);
  return (await client.call('memory_list', { limit: LISTED })).items.map(rowOf);
}

function Asking({ step, onDone }: { step: Exclude<Step, { ask: 'search' }>; onDone(): void }): ReactNode {
  const act = useAction();
  // What was typed stays if it is refused.
  const send = (name: string, input: object): void => void act(name, input).then((worked) => worked && onDone());
  if (step.ask === 'new') {
    const { project } = step;
    return (
      <Prompt
        label={project ? 'In every project:' : 'Remember:'}
        verb="store"
        onSubmit={(content) => send('memory_store', { content, project })}
        onCancel={onDone}
      />
    );
  }
  const { memory } = step;
  if (step.ask === 'deletion') {
    const question = memory.kind === 'chat' ? 'Leave it out of searches for good?' : 'Delete it for good?';
    return (
      <Confirm
        question={question}
        onYes={() => send('memory_edit', { action: 'delete', id: memory.id })}
        onCancel={onDone}
      />
    );
  }
  if (memory.kind === 'triplet') return <TripletPrompt triplet={memory} onDone={onDone} />;
  const save = (text: string): void =>
    send('memory_edit', { action: 'edit', id: memory.id, content: text.replaceAll(LINE_BREAK, '\n') });
  return (
    <Prompt
      label="Edit:"
      initial={plainText(memory.text).replaceAll('\n', LINE_BREAK)}
      verb="save"
      onSubmit={save}
      onCancel={onDone}
    />
  );
}

function SearchField({
  query,
  onChange,
  onDone,
}: {
  query: string;
  onChange(query: string): void;
  onDone(): void;
}): ReactNode {
  useHandler({
    modal: true,
    bindings: [{ keys: ['enter', 'down', 'tab', 'escape'], hint: 'to the results', run: onDone }],
  });
  return (
    <Field label="/ " value={query} onChange={onChange} placeholder="Records, triplets and past conversations" modal />
  );
}

function Memory({ firstQuery }: { firstQuery: string }): ReactNode {
  const { theme, client, height, width } = usePlace();
  const act = useAction();
  const [query, setQuery] = useState(firstQuery);
  const [showsRemoved, setShowsRemoved] = useState(false);
  const [selectedId, select] = useState<string>();
  const [step, setStep] = useState<Step>();
  const changes = useFeed('memory_changes');
  const { result, error } = useCall(() => rowsFor(client, query, showsRemoved), [query, showsRemoved, changes]);
  const { result: status } = useCall(() => client.call('memory_status', {}), [changes, result]);
  const rows = result ?? [];
  const selected = Math.max(
    0,
    rows.findIndex(({ memory }) => memory.id === selectedId),
  );
  const { memory, note } = rows[selected] ?? {};

  const done = (): void => setStep(undefined);
  const onRow = (one: Fact | Chat): Binding[] => [
    ...(one.kind === 'chat'
      ? []
      : [{ keys: ['e' as const], hint: 'edit', run: () => setStep({ ask: 'edit', memory: one }) }]),
    { keys: ['x', 'delete'], hint: 'delete', run: () => setStep({ ask: 'deletion', memory: one }) },
  ];
  const keys: Binding[] = showsRemoved
    ? [{ keys: ['r'], hint: memory && 'restore', run: () => memory && void act('memory_restore', { id: memory.id }) }]
    : [
        { keys: ['/'], hint: 'search', run: () => setStep({ ask: 'search' }) },
        { keys: ['a'], hint: 'add', run: () => setStep({ ask: 'new' }) },
        ...(memory ? onRow(memory) : []),
        { keys: ['A'], label: 'A', hint: 'add global', run: () => setStep({ ask: 'new', project: GLOBAL }) },
      ];
  useHandler({
    bindings: [
      ...keys,
      { keys: ['tab'], hint: showsRemoved ? 'kept' : 'removed', run: () => setShowsRemoved(!showsRemoved) },
    ],
  });

  const parsed = parseQuery(showsRemoved ? '' : query);
  const textOf = (one: Fact | Chat): string => {
    if (one.kind === 'triplet') return styledTriplet(one, theme);
    const lead =
      one.kind === 'record'
        ? `${one.polarity === 'negative' ? theme.fg('error', 'not ') : ''}${one.predicate ? theme.fg('muted', `${oneLine(one.predicate)} `) : ''}`
        : '';
    return lead + oneLine(excerpt(one.text.slice(0, 2000), parsed, Math.max(20, width - 30)));
  };
  const columns: Column<Row>[] = [
    { title: 'Kind', cell: ({ label, memory }) => theme.fg(memory.kind === 'chat' ? 'muted' : 'accent', label) },
    { title: 'Text', cell: ({ memory }) => textOf(memory), grow: true },
    {
      title: '',
      cell: ({ memory }) => (memory.kind !== 'chat' && memory.project === GLOBAL ? theme.fg('muted', GLOBAL) : ''),
      from: 60,
    },
    { title: 'When', cell: ({ at }) => theme.fg('dim', formatAge(at)), align: 'right', from: 50 },
  ];
  const counts =
    status &&
    [counted(status.records, 'record'), counted(status.triplets, 'triplet'), counted(status.messages, 'message')].join(
      ' · ',
    );
  const empty = showsRemoved
    ? 'Nothing has been removed.'
    : query
      ? 'Nothing matches.'
      : 'No records yet. a adds one, and / searches past conversations too.';
  const heading = showsRemoved
    ? 'What expired, was merged or superseded, or was changed by an agent'
    : `/ ${oneLine(query) || 'to search'}`;
  const isAsking = step && step.ask !== 'search';
  return (
    <Frame
      title={showsRemoved ? 'Memory › Removed' : 'Memory'}
      note={status?.unread ? `indexing, ${formatBytes(status.unread)} left` : counts}
    >
      {step?.ask === 'search' ? (
        <SearchField query={query} onChange={setQuery} onDone={done} />
      ) : (
        <Lines lines={[theme.fg(query && !showsRemoved ? 'text' : 'dim', heading)]} />
      )}
      <Rule />
      <Room height={height - 4 - Number(Boolean(isAsking))}>
        {error && <Fault>{error}</Fault>}
        {result && !memory && <Empty>{empty}</Empty>}
        {memory && (
          <WithDetail memory={memory} note={note}>
            <Table
              rows={rows}
              columns={columns}
              selected={selected}
              onSelect={(index) => select(rows[index]?.memory.id)}
              rowsOnly
            />
          </WithDetail>
        )}
      </Room>
      {isAsking && <Asking step={step} onDone={done} />}
    </Frame>
  );
}

export function memoryOverlay(query: string): Overlay {
  return { name: 'Memory', size: { width: 120, height: 32 }, view: <Memory firstQuery={query} /> };
}
