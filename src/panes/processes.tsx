import type { ReactNode } from 'react';
import type { ProcessSummary } from '../engine/processes/job.ts';
import { KiB } from '../engine/text/units.ts';
import { Lines } from './kit/frame.tsx';
import { usePlace } from './kit/surface.ts';
import { psOverlay } from './overlays/ps.tsx';
import { type Pane, pane } from './pane.ts';
import { ProcessList } from './process-list.tsx';
import { useOutput } from './process-output.ts';

/** Ended processes beyond these few get a row only if no other pane wants it. */
const RECENTLY_ENDED = 3;

const PREVIEW = { bytes: 8 * KiB, lines: 200, paceMs: 250, fewestRows: 4 };

const isRunning = ({ state }: ProcessSummary): boolean => state === 'running';

function Tail({ process: { id, bytes, lastStream: stream } }: { process: ProcessSummary }): ReactNode {
  const { theme, height } = usePlace();
  const cursor = Math.max(0, bytes[stream] - PREVIEW.bytes);
  const { lines } = useOutput({ id, stream, cursor }, PREVIEW.lines, PREVIEW.paceMs);
  // Reading began in the middle of a line, unless it began at the start.
  const whole = lines.slice(cursor > 0 && lines.length > 1 ? 1 : 0);
  return <Lines lines={['', theme.fg('dim', `${id} ${stream}`), ...whole.slice(2 - height)]} />;
}

/** The end of a process's output, in the rows that no other pane wants. */
function Preview({ process }: { process: ProcessSummary }): ReactNode {
  const { height } = usePlace();
  const { id, lastStream, bytes } = process;
  return height >= PREVIEW.fewestRows && bytes[lastStream] > 0 && <Tail key={id + lastStream} process={process} />;
}

function Processes({ data }: { data: ProcessSummary[] }): ReactNode {
  const { screen } = usePlace();
  const below = (process: ProcessSummary): ReactNode => <Preview process={process} />;
  return <ProcessList processes={data} onOpen={(id) => screen.open(psOverlay(id))} below={below} />;
}

export const processesPane: Pane = pane({
  title: 'Processes',
  feed: 'processes',
  demand(processes) {
    const rows = Math.min(processes.length, processes.filter(isRunning).length + RECENTLY_ENDED);
    return { rows, spare: processes.some(isRunning) ? Number.POSITIVE_INFINITY : processes.length - rows };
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
