import { visibleWidth } from '@earendil-works/pi-tui';
import { type ReactNode, useState } from 'react';
import type { Sighting } from '../engine/memory/types.ts';
import { Empty } from './kit/frame.tsx';
import { usePlace } from './kit/surface.ts';
import { type Column, Table } from './kit/table.tsx';
import { standingOf, styledTriplet } from './memory-view.tsx';
import { tripletsOverlay } from './overlays/triplets.tsx';
import { type Pane, pane } from './pane.ts';

const AT_A_GLANCE = 4;

function Sightings({ data = [] }: { data: Sighting[] | undefined }): ReactNode {
  const { theme, screen, width } = usePlace();
  const [wanted, select] = useState(0);
  if (data.length === 0) return <Empty>None yet. /triplets adds one.</Empty>;
  const room = width - 4 - Math.max(...data.map(({ triplet }) => visibleWidth(standingOf(triplet, theme))));
  const columns: Column<Sighting>[] = [
    { title: '', cell: ({ as }) => (as === 'learned' ? theme.fg('success', '+') : theme.fg('accent', '◇')) },
    { title: 'Triplet', cell: ({ triplet }) => styledTriplet(triplet, theme, room), grow: true },
    { title: 'Sure', cell: ({ triplet }) => standingOf(triplet, theme), align: 'right' },
  ];
  const open = { hint: 'walk', run: ({ triplet }: Sighting) => screen.open(tripletsOverlay(triplet.subject)) };
  return (
    <Table rows={data} columns={columns} selected={Math.min(wanted, data.length - 1)} onSelect={select} open={open} />
  );
}

export const tripletsPane: Pane = pane({
  title: 'Triplets',
  feed: 'triplets',
  demand: ({ length } = []) => ({ rows: Math.min(length, AT_A_GLANCE), spare: Math.max(0, length - AT_A_GLANCE) }),
  View: Sightings,
  zoom: () => tripletsOverlay(''),
});
