import type { Theme, ThemeColor } from '@earendil-works/pi-coding-agent';
import { type ReactNode, useState } from 'react';
import { messageOf } from '../engine/errors.ts';
import type { ProcessState, ProcessSummary } from '../engine/processes/job.ts';
import { outcomeOf } from '../engine/processes/report.ts';
import { oneLine } from '../engine/text/escapes.ts';
import { formatDuration } from '../engine/text/units.ts';
import { Empty, Room } from './kit/frame.tsx';
import type { Binding } from './kit/keys.ts';
import { useHandler, usePlace } from './kit/surface.ts';
import { type Column, Table } from './kit/table.tsx';

const WIDTH_FOR_OUTPUT = 44;

const LOOKS: Record<ProcessState, { mark: string; colour: ThemeColor }> = {
  running: { mark: '●', colour: 'success' },
  done: { mark: '✓', colour: 'muted' },
  failed: { mark: '✗', colour: 'error' },
  killed: { mark: '■', colour: 'warning' },
};

export const markOf = ({ state }: ProcessSummary, theme: Theme): string =>
  theme.fg(LOOKS[state].colour, LOOKS[state].mark);

export const stateOf = (process: ProcessSummary, theme: Theme): string =>
  theme.fg(LOOKS[process.state].colour, outcomeOf(process));

export function useKillKey(process: ProcessSummary | undefined): Binding[] {
  const { client, screen } = usePlace();
  if (process?.state !== 'running') return [];
  const run = (): void => {
    const progress = (text: string): void => screen.notify(text);
    client.call('bg_kill', { ids: [process.id] }, { progress }).then(
      () => screen.notify(`Stopped ${process.id}.`),
      (error) => screen.notify(messageOf(error)),
    );
  };
  return [{ keys: ['x'], hint: 'kill', run }];
}

function columnsOf(theme: Theme, full: boolean, width: number): Column<ProcessSummary>[] {
  const details: Column<ProcessSummary>[] = [
    { title: 'State', cell: (process) => stateOf(process, theme), from: 56 },
    { title: 'Pid', cell: ({ pid }) => theme.fg('dim', String(pid)), align: 'right', from: 100 },
  ];
  return [
    { title: '', cell: (process) => markOf(process, theme) },
    ...(full ? [{ title: 'Id', cell: ({ id }: ProcessSummary) => theme.fg('dim', id) }] : []),
    {
      title: 'Title',
      cell: ({ title, state }) => theme.fg(state === 'running' ? 'text' : 'muted', oneLine(title)),
      most: Math.round(width / 3),
      grow: width < WIDTH_FOR_OUTPUT,
    },
    ...(full ? details : []),
    { title: '', cell: ({ port }) => (port ? theme.fg('accent', `:${port}`) : '') },
    {
      title: 'Last output',
      cell: ({ lastLine }) => theme.fg('muted', oneLine(lastLine)),
      grow: true,
      from: WIDTH_FOR_OUTPUT,
    },
    { title: 'Time', cell: ({ durationMs }) => theme.fg('dim', formatDuration(durationMs)), align: 'right' },
  ];
}

interface ProcessListProps {
  processes: ProcessSummary[];
  onOpen(id: string): void;
  /** With headings and every column, as in /ps. */
  full?: boolean;
  start?: string;
  /** Drawn in the room that the table leaves, for the selected process. */
  below?(process: ProcessSummary): ReactNode;
}

/** Running processes first, and the newest first among those. */
export function ProcessList({ processes, onOpen, full = false, start, below }: ProcessListProps): ReactNode {
  const { theme, width, height, focused } = usePlace();
  const rows = processes.toReversed().sort((a, b) => Number(b.state === 'running') - Number(a.state === 'running'));
  // By id, so that a process that starts or ends cannot slide another under the kill key.
  const [selectedId, select] = useState(start);
  const found = rows.findIndex(({ id }) => id === selectedId);
  if (focused && found < 0 && rows[0]) select(rows[0].id);
  const [wasFocused, setWasFocused] = useState(focused);
  if (focused !== wasFocused) {
    setWasFocused(focused);
    if (!focused) select(undefined);
  }
  const selected = Math.max(0, found);
  useHandler({ bindings: useKillKey(full ? rows[selected] : undefined) });

  const current = rows[selected];
  if (!current) return <Empty>None. /bg COMMAND starts one.</Empty>;
  return (
    <>
      <Table
        rows={rows}
        columns={columnsOf(theme, full, width)}
        selected={selected}
        onSelect={(index) => select(rows[index]?.id)}
        open={{ hint: 'output', run: ({ id }) => onOpen(id) }}
        heading={full}
      />
      {below && height > rows.length && <Room height={height - rows.length}>{below(current)}</Room>}
    </>
  );
}
