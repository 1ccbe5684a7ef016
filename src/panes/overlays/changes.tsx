import { type ReactNode, useMemo, useState } from 'react';
import { oneLine } from '../../engine/text/escapes.ts';
import { counted, formatAge, formatBytes } from '../../engine/text/units.ts';
import type { TurnSummary, WorkProduct } from '../../engine/undo/undo.ts';
import { WithDiff } from '../kit/diff-view.tsx';
import { Empty, Frame } from '../kit/frame.tsx';
import { type Overlay, useFeed, useHandler, usePlace } from '../kit/surface.ts';
import { type Column, Table } from '../kit/table.tsx';
import { rewindOverlay } from './rewind.tsx';

/** A turn's heading, or one of its files. */
interface Row {
  key: string;
  turn: TurnSummary;
  file?: WorkProduct;
}

const MARKS = { create: ['+', 'success'], modify: ['~', 'warning'], delete: ['-', 'error'] } as const;

const rowsOf = (turn: TurnSummary): Row[] => [
  { key: `${turn.id}`, turn },
  ...turn.files.map((file) => ({ key: `${turn.id} ${file.path}`, turn, file })),
];

function Changes(): ReactNode {
  const { theme, screen } = usePlace();
  const turns = useFeed('changes');
  const rows = useMemo(() => (turns ?? []).filter(({ files }) => files.length).flatMap(rowsOf), [turns]);
  // Until the person moves, it follows the latest turn.
  const [selectedKey, select] = useState<string>();
  const found = rows.findIndex(({ key }) => key === selectedKey);
  const selected = found < 0 ? 1 : found;
  const { turn, file = turn?.files[0] } = rows[selected] ?? {};
  useHandler({
    bindings: turn
      ? [
          {
            keys: ['u'],
            hint: 'undo this turn',
            run: () => screen.open(rewindOverlay('Undo', 'undo', { id: turn.id })),
          },
        ]
      : [],
  });

  const name = ({ turn, file }: Row): string => {
    if (!file)
      return `${theme.bold(oneLine(turn.agent))} ${turn.undone ? theme.fg('warning', 'undone ') : ''}${theme.fg('muted', turn.task)}`;
    const [mark, colour] = MARKS[file.action];
    const by = file.agent === turn.agent ? '' : theme.fg('dim', `  ${oneLine(file.agent)}`);
    return `  ${theme.fg(colour, mark)} ${theme.fg(turn.undone ? 'dim' : 'text', oneLine(file.path))}${by}`;
  };
  const fact = ({ turn, file }: Row): string =>
    file ? (file.after ? formatBytes(file.size) : '') : formatAge(turn.at);
  const columns: Column<Row>[] = [
    { title: '', cell: name, grow: true },
    { title: '', cell: (row) => theme.fg('dim', fact(row)), align: 'right', from: 44 },
  ];
  return (
    <Frame title="Changes" note={turns?.length ? counted(turns.length, 'turn') : ''}>
      {rows.length ? (
        <WithDiff rows={rows.length} shown={file}>
          <Table
            rows={rows}
            columns={columns}
            selected={selected}
            onSelect={(index) => select(rows[index]?.key)}
            rowsOnly
          />
        </WithDiff>
      ) : (
        <Empty>No agent has changed a file here yet.</Empty>
      )}
    </Frame>
  );
}

export const changesOverlay = (): Overlay => ({ name: 'Changes', view: <Changes /> });
