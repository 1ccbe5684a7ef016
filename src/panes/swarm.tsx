import type { ThemeColor } from '@earendil-works/pi-coding-agent';
import { type ReactNode, useState } from 'react';
import type { LaneState, LaneSummary } from '../engine/agents/lane.ts';
import { costOf } from '../engine/budget/ledger.ts';
import { oneLine } from '../engine/text/escapes.ts';
import { formatDuration } from '../engine/text/units.ts';
import { useAction } from './kit/calls.ts';
import { Empty } from './kit/frame.tsx';
import { useHandler, usePlace } from './kit/surface.ts';
import { type Column, Table } from './kit/table.tsx';
import { type Pane, pane } from './pane.ts';

const RECENTLY_ENDED = 3;

const LOOKS: Record<LaneState, [ThemeColor, string]> = {
  running: ['success', '●'],
  waiting: ['warning', '◆'],
  done: ['muted', '✓'],
  failed: ['error', '✗'],
  stopped: ['warning', '■'],
};

const isLive = ({ state }: LaneSummary): boolean => state === 'running' || state === 'waiting';

function Lanes({ data }: { data: LaneSummary[] }): ReactNode {
  const { theme, focused } = usePlace();
  const act = useAction();
  const rows = data.toReversed().sort((a, b) => Number(isLive(b)) - Number(isLive(a)));
  // By id, so that a lane that ends cannot slide another under the stop key.
  const [selectedId, select] = useState<string>();
  const selected = Math.max(
    0,
    rows.findIndex(({ id }) => id === selectedId),
  );
  const current = rows[selected];
  if (focused && current && current.id !== selectedId) select(current.id);
  useHandler({
    bindings:
      current && isLive(current)
        ? [{ keys: ['delete', 'x'], hint: 'stop', run: () => void act('agent_stop', { id: current.id }) }]
        : [],
  });
  if (!current) return <Empty>None. /agent TASK starts one.</Empty>;

  const doing = (lane: LaneSummary): string => (isLive(lane) ? lane.activity : lane.output) || lane.task;
  const columns: Column<LaneSummary>[] = [
    { title: '', cell: ({ state }) => theme.fg(...LOOKS[state]) },
    { title: 'Agent', cell: (lane) => theme.fg(isLive(lane) ? 'text' : 'muted', lane.id) },
    { title: 'Task', cell: ({ task }) => oneLine(task.slice(0, 500)), grow: true, from: 76 },
    { title: 'Doing', cell: (lane) => theme.fg('muted', oneLine(doing(lane).slice(0, 500))), grow: true },
    { title: 'Time', cell: ({ durationMs }) => theme.fg('dim', formatDuration(durationMs)), align: 'right' },
    { title: 'Cost', cell: (lane) => theme.fg('dim', costOf(lane).replace(' tokens', '')), align: 'right', from: 36 },
  ];
  return <Table rows={rows} columns={columns} selected={selected} onSelect={(index) => select(rows[index]?.id)} />;
}

export const swarmPane: Pane = pane({
  title: 'Swarm',
  feed: 'lanes',
  demand(lanes) {
    const rows = Math.min(lanes.length, lanes.filter(isLive).length + RECENTLY_ENDED);
    return { rows, spare: lanes.length - rows };
  },
  summary(lanes, theme) {
    const { length } = lanes.filter(isLive);
    return length ? `${theme.fg('success', '●')} ${theme.fg('muted', `${length} working`)}` : undefined;
  },
  View: Lanes,
});
