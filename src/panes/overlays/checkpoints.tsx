import { type ReactNode, useState } from 'react';
import { oneLine } from '../../engine/text/escapes.ts';
import { formatAge } from '../../engine/text/units.ts';
import type { CheckpointSummary } from '../../engine/undo/types.ts';
import { useAction, useCall } from '../kit/calls.ts';
import { Empty, Fault, Frame, Room } from '../kit/frame.tsx';
import { Prompt } from '../kit/prompt.tsx';
import { type Overlay, useHandler, usePlace } from '../kit/surface.ts';
import { type Column, Table } from '../kit/table.tsx';
import { rewindOverlay } from './rewind.tsx';

const restoring = (which: object): Overlay => rewindOverlay('Restore', 'session', { action: 'restore', ...which });

function Checkpoints(): ReactNode {
  const { theme, client, screen, height } = usePlace();
  const act = useAction();
  const [saves, setSaves] = useState(0);
  const [selected, select] = useState(0);
  const [isNaming, setNaming] = useState(false);
  const { result, error } = useCall(() => client.call('session', { action: 'list' }), [saves]);
  const items = result && 'items' in result ? result.items : [];
  useHandler({ bindings: [{ keys: ['s'], hint: 'save', run: () => setNaming(true) }] });

  const save = (label: string): void => {
    setNaming(false);
    void act('session', { action: 'save', label }).then(() => setSaves(saves + 1));
  };
  const columns: Column<CheckpointSummary>[] = [
    { title: 'Id', cell: ({ id }) => theme.fg('dim', String(id)), align: 'right' },
    {
      title: 'Name',
      cell: ({ label, automatic }) => theme.fg(automatic ? 'muted' : 'text', oneLine(label)),
      grow: true,
    },
    { title: 'Saved', cell: ({ at }) => theme.fg('dim', formatAge(at)), align: 'right' },
  ];
  return (
    <Frame title="Checkpoints">
      <Room height={height - 2 - Number(isNaming)}>
        {error && <Fault>{error}</Fault>}
        {result && items.length === 0 && <Empty>None yet. One is taken every ten turns, and s saves one now.</Empty>}
        <Table
          rows={items}
          columns={columns}
          selected={selected}
          onSelect={select}
          open={{ hint: 'restore…', run: ({ id }) => screen.open(restoring({ id })) }}
        />
      </Room>
      {isNaming && <Prompt label="Name:" verb="save" onSubmit={save} onCancel={() => setNaming(false)} />}
    </Frame>
  );
}

/** The list, or with a label what restoring that checkpoint would do. */
export function checkpointsOverlay(label?: string): Overlay {
  return label ? restoring({ label }) : { name: 'Checkpoints', size: { width: 80, height: 16 }, view: <Checkpoints /> };
}
