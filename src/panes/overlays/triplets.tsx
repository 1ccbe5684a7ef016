import { type ReactNode, useState } from 'react';
import { sentenceOf } from '../../engine/memory/drafts.ts';
import { entityKey } from '../../engine/memory/statement.ts';
import type { Triplet } from '../../engine/memory/types.ts';
import { oneLine } from '../../engine/text/escapes.ts';
import { counted } from '../../engine/text/units.ts';
import { useAction, useCall } from '../kit/calls.ts';
import { Empty, Fault, Frame, Room } from '../kit/frame.tsx';
import type { Binding } from '../kit/keys.ts';
import { Confirm, Prompt } from '../kit/prompt.tsx';
import { type Overlay, useFeed, useHandler, usePlace } from '../kit/surface.ts';
import { type Column, Table } from '../kit/table.tsx';
import { standingOf, styledTriplet, WithDetail } from '../memory-view.tsx';

type Edge = Triplet & { hops?: number };
type Step = { ask: 'entity' } | { ask: 'triplet'; triplet?: Triplet } | { ask: 'deletion'; triplet: Triplet };

const AROUND_AN_ENTITY = 200;
const FORM = 'subject > predicate > object';

/** Adds a triplet, or corrects one. */
export function TripletPrompt({ triplet, onDone }: { triplet?: Triplet; onDone(): void }): ReactNode {
  const { screen } = usePlace();
  const act = useAction();
  function submit(text: string): void {
    const parts = text.split(/\s*→\s*|\s+-?>\s+/);
    const [subject, predicate, object] = parts;
    if (parts.length !== 3) {
      screen.notify(`Write it as ${FORM}.`);
      return;
    }
    const {
      id: replaces,
      subjectType: subject_type,
      objectType: object_type,
      project,
      tags,
      exclusive,
    } = triplet ?? {};
    void act('triplet_store', {
      subject,
      predicate,
      object,
      replaces,
      subject_type,
      object_type,
      project,
      tags,
      exclusive,
    }).then((worked) => worked && onDone());
  }
  return (
    <Prompt
      label={triplet ? 'Correct:' : 'Add:'}
      initial={triplet && sentenceOf(triplet)}
      placeholder={FORM}
      verb="store"
      onSubmit={submit}
      onCancel={onDone}
    />
  );
}

function Triplets({ start }: { start: string }): ReactNode {
  const { theme, client, height } = usePlace();
  const act = useAction();
  const [trail, setTrail] = useState(start ? [start] : []);
  const [selectedId, select] = useState<string>();
  const [step, setStep] = useState<Step>();
  const entity = trail.at(-1);
  const changes = useFeed('memory_changes');
  const { result, error } = useCall(
    () => client.call('triplet_list', entity ? { entity, limit: AROUND_AN_ENTITY } : {}),
    [entity, changes],
  );
  const rows: Edge[] = result?.items ?? [];
  const selected = Math.max(
    0,
    rows.findIndex(({ id }) => id === selectedId),
  );
  const triplet = rows[selected];

  const done = (): void => setStep(undefined);
  const goTo = (name: string): void => setTrail([...trail, name]);
  const onwards = ({ subject, object }: Edge): string =>
    !entity || entityKey(object) === entityKey(entity) ? subject : object;
  const onRow: Binding[] = triplet
    ? [
        { keys: ['right'], run: () => goTo(onwards(triplet)) },
        { keys: ['e'], hint: 'correct', run: () => setStep({ ask: 'triplet', triplet }) },
        { keys: ['x', 'delete'], hint: 'delete', run: () => setStep({ ask: 'deletion', triplet }) },
      ]
    : [];
  useHandler({
    bindings: [
      { keys: ['left', 'backspace'], label: '←', hint: entity && 'back', run: () => setTrail(trail.slice(0, -1)) },
      ...onRow,
      { keys: ['a'], hint: 'add', run: () => setStep({ ask: 'triplet' }) },
      { keys: ['/'], hint: 'find', run: () => setStep({ ask: 'entity' }) },
    ],
  });

  const columns: Column<Edge>[] = [
    {
      title: '',
      cell: (edge) => theme.fg('dim', '· '.repeat((edge.hops ?? 1) - 1)) + styledTriplet(edge, theme),
      grow: true,
    },
    {
      title: 'Types',
      cell: ({ subjectType, objectType }) =>
        theme.fg('dim', subjectType === 'other' && objectType === 'other' ? '' : `${subjectType}, ${objectType}`),
      from: 90,
    },
    { title: 'Sure', cell: (edge) => standingOf(edge, theme), align: 'right' },
  ];
  const count = result && (result.isExact ? counted(rows.length, 'triplet') : `${rows.length} similar`);
  return (
    <Frame title={['Triplets', ...trail.slice(-3).map(oneLine)].join(' › ')} note={count}>
      <Room height={height - 2 - Number(Boolean(step))}>
        {error && <Fault>{error}</Fault>}
        {result && !triplet && (
          <Empty>
            {entity
              ? 'Nothing is known of it. a adds a triplet.'
              : 'None yet. a adds one, and agents learn more as you work.'}
          </Empty>
        )}
        {triplet && (
          <WithDetail memory={triplet}>
            <Table
              rows={rows}
              columns={columns}
              selected={selected}
              onSelect={(index) => select(rows[index]?.id)}
              open={{ hint: 'walk', run: (edge) => goTo(onwards(edge)) }}
              rowsOnly
            />
          </WithDetail>
        )}
      </Room>
      {step?.ask === 'triplet' && <TripletPrompt triplet={step.triplet} onDone={done} />}
      {step?.ask === 'deletion' && (
        <Confirm
          question="Delete it for good?"
          onYes={() => void act('memory_edit', { action: 'delete', id: step.triplet.id }).then(done)}
          onCancel={done}
        />
      )}
      {step?.ask === 'entity' && (
        <Prompt
          label="Entity:"
          verb="find"
          onCancel={done}
          onSubmit={(name) => {
            if (name.trim()) goTo(name.trim());
            done();
          }}
        />
      )}
    </Frame>
  );
}

export function tripletsOverlay(entity: string): Overlay {
  return { name: 'Triplets', size: { width: 120, height: 32 }, view: <Triplets start={entity} /> };
}
