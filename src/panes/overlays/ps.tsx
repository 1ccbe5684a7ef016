import { type ReactNode, useState } from 'react';
import type { ProcessSummary, StreamName } from '../../engine/processes/job.ts';
import { oneLine } from '../../engine/text/escapes.ts';
import { formatBytes, formatDuration } from '../../engine/text/units.ts';
import { Frame, Lines, Room, Rule } from '../kit/frame.tsx';
import type { Binding } from '../kit/keys.ts';
import { Pager } from '../kit/pager.tsx';
import { type Overlay, useFeed, usePlace } from '../kit/surface.ts';
import { markOf, ProcessList, stateOf, useKillKey } from '../process-list.tsx';
import { useOutput } from '../process-output.ts';

const MOST_LINES = 100_000;

function Output({ id, stream, bindings }: { id: string; stream: StreamName; bindings: Binding[] }): ReactNode {
  const { theme, height } = usePlace();
  const { lines, first, note } = useOutput({ id, stream }, MOST_LINES);
  const notice =
    note || first > 0 ? [theme.fg('warning', `Truncated. ${note ?? 'The earliest lines are not shown.'}`)] : [];
  const shown = lines.length ? lines : [theme.fg('dim', `Nothing on ${stream}.`)];
  return (
    <>
      <Lines lines={notice} />
      <Room height={height - notice.length}>
        <Pager lines={shown} first={first} follow bindings={bindings} />
      </Room>
    </>
  );
}

function Detail({ process, onBack }: { process: ProcessSummary; onBack(): void }): ReactNode {
  const { theme, height } = usePlace();
  const { id, bytes, command, pid, port, durationMs } = process;
  const [stream, setStream] = useState<StreamName>(bytes.stdout === 0 && bytes.stderr > 0 ? 'stderr' : 'stdout');
  const other = stream === 'stdout' ? 'stderr' : 'stdout';
  const bindings: Binding[] = [
    { keys: ['escape'], hint: 'back', run: onBack },
    { keys: ['t', 'tab'], hint: other, run: () => setStream(other) },
    ...useKillKey(process),
  ];
  const tab = (name: StreamName): string => {
    const label = ` ${name} ${formatBytes(bytes[name])} `;
    return name === stream ? theme.style(label, { fg: 'accent', inverse: true }) : theme.fg('muted', label);
  };
  const facts = [formatDuration(durationMs), `pid ${pid}`, ...(port ? [`port ${port}`] : [])].join(' · ');
  const status = `${tab('stdout')}${tab('stderr')}  ${markOf(process, theme)} ${stateOf(process, theme)} ${theme.fg('dim', `· ${facts}`)}`;
  const roomy = height >= 12;
  return (
    <>
      <Lines lines={roomy ? [`${theme.fg('dim', '$')} ${oneLine(command)}`, status] : [status]} />
      {roomy && <Rule />}
      <Room height={height - (roomy ? 3 : 1)}>
        <Output key={stream} id={id} stream={stream} bindings={bindings} />
      </Room>
    </>
  );
}

function Ps({ start }: { start?: string }): ReactNode {
  const processes = useFeed('processes');
  const [{ id, open }, setView] = useState({ id: start, open: Boolean(start) });
  const shown = open ? processes?.find((process) => process.id === id) : undefined;
  if (shown) {
    return (
      <Frame title={`${shown.id} · ${oneLine(shown.title)}`}>
        <Detail process={shown} onBack={() => setView({ id, open: false })} />
      </Frame>
    );
  }
  const running = processes?.filter(({ state }) => state === 'running').length ?? 0;
  return (
    <Frame title="Processes" note={processes?.length ? `${running} running · ${processes.length - running} ended` : ''}>
      {processes && <ProcessList processes={processes} start={id} full onOpen={(id) => setView({ id, open: true })} />}
    </Frame>
  );
}

/** The list of processes, or with an id that process's output. */
export const psOverlay = (id?: string): Overlay => ({ name: 'Processes', view: <Ps start={id?.toLowerCase()} /> });
