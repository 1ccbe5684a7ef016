import type { ReactNode } from 'react';
import type { PaneName } from '../engine/settings/schema.ts';
import { hostPane } from './host.tsx';
import { DockFrame, Empty, Frame } from './kit/frame.tsx';
import { type Overlay, useFeed } from './kit/surface.ts';
import type { Pane } from './pane.ts';
import { processesPane } from './processes.tsx';
import { swarmPane } from './swarm.tsx';
import { tripletsPane } from './triplets.tsx';

/** A pane for a part that the product does not have yet, which says so. */
const unbuilt = (title: string, what: string): Pane => ({
  title,
  demand: () => ({ rows: 0 }),
  View: () => <Empty>{`No ${what} in this version.`}</Empty>,
});

export const PANES: Record<PaneName, Pane> = {
  swarm: swarmPane,
  processes: processesPane,
  pipeline: unbuilt('Pipeline', 'pipelines'),
  triplets: tripletsPane,
  host: hostPane,
};

export function docked(name: PaneName, data: unknown, { key, first }: { key: string; first: boolean }): ReactNode {
  const { title, View } = PANES[name];
  return (
    <DockFrame title={title} note={key} first={first}>
      <View data={data} />
    </DockFrame>
  );
}

function Zoomed({ pane: { title, feed, View } }: { pane: Pane }): ReactNode {
  const data = useFeed(feed);
  return <Frame title={title}>{(data !== undefined || !feed) && <View data={data} />}</Frame>;
}

export function zoomed(name: PaneName): Overlay {
  const pane = PANES[name];
  return pane.zoom?.() ?? { name: pane.title, view: <Zoomed pane={pane} /> };
}
