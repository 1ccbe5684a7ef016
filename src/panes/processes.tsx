import type { ReactNode } from 'react';
import type { ProcessSummary } from '../engine/processes/job.ts';
import { usePlace } from './kit/surface.ts';
import { psOverlay } from './overlays/ps.tsx';
import { type Pane, pane } from './pane.ts';
import { ProcessList } from './process-list.tsx';

/** Ended processes beyond these few get a row only if no other pane wants it. */
const RECENTLY_ENDED = 3;

const isRunning = ({ state }: ProcessSummary): boolean => state === 'running';

function Processes({ data }: { data: ProcessSummary[] }): ReactNode {
  const { screen } = usePlace();
  return <ProcessList processes={data} onOpen={(id) => screen.open(psOverlay(id))} />;
}

export const processesPane: Pane = pane({
  title: 'Processes',
  feed: 'processes',
  demand(processes) {
    const rows = Math.min(processes.length, processes.filter(isRunning).length + RECENTLY_ENDED);
    return { rows, spare: processes.length - rows };
  },
  summary(processes, theme) {
    const running = processes.filter(isRunning).length;
    if (running) return `${theme.fg('success', '●')} ${theme.fg('muted', `${running} running`)}`;
    const last = processes.at(-1);
    return last?.state === 'failed' ? theme.fg('error', `✗ ${last.id} failed`) : undefined;
  },
  View: Processes,
  zoom: () => psOverlay(),
});
