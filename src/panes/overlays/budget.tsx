import { type ReactNode, useState } from 'react';
import type { ResultOf } from '../../engine/actions/action.ts';
import { describeTotal, GROUPINGS, type Grouping, type Line } from '../../engine/budget/ledger.ts';
import { oneLine } from '../../engine/text/escapes.ts';
import { formatDollars, formatTokens } from '../../engine/text/units.ts';
import { useCall } from '../kit/calls.ts';
import { Empty, Fault, Frame, Lines, Room } from '../kit/frame.tsx';
import { type Overlay, useFeed, useHandler, usePlace } from '../kit/surface.ts';
import { type Column, Table } from '../kit/table.tsx';

const BAR_CELLS = 16;

function Report({ status }: { status: ResultOf<'budget_status'> }): ReactNode {
  const { theme, height } = usePlace();
  const [{ tab, selected }, setView] = useState({ tab: 0, selected: 0 });
  const turn = (by: number) => (): void =>
    setView({ tab: (tab + by + GROUPINGS.length) % GROUPINGS.length, selected: 0 });
  useHandler({
    bindings: [
      { keys: ['tab', 'right'], hint: 'group by', run: turn(1) },
      { keys: ['shift+tab', 'left'], run: turn(-1) },
    ],
  });

  const bar = (share: number, role: 'accent' | 'success' | 'warning' | 'error'): string => {
    const filled = Math.min(BAR_CELLS, Math.ceil(share * BAR_CELLS));
    return theme.fg(role, '━'.repeat(filled)) + theme.fg('borderMuted', '─'.repeat(BAR_CELLS - filled));
  };
  const row = (label: string, text: string): string => theme.fg('muted', label.padEnd(14)) + text;
  const caps = status.caps.map(({ scope, used, limit, text }) => {
    const share = limit ? used / limit : 1;
    return row(
      scope === 'day' ? 'Daily cap' : 'Session cap',
      `${bar(share, share >= 1 ? 'error' : share >= 0.8 ? 'warning' : 'success')} ${text}`,
    );
  });
  const grouping = GROUPINGS[tab] as Grouping;
  const tabs = GROUPINGS.map((name) =>
    name === grouping ? theme.style(` ${name} `, { fg: 'accent', inverse: true }) : theme.fg('muted', ` ${name} `),
  );
  const summary = [
    row('Today', describeTotal(status.today)),
    ...(status.session ? [row('This session', describeTotal(status.session))] : []),
    ...caps,
    row('Run cap', status.runCap === null ? 'none' : `${formatDollars(status.runCap)} for each headless agent`),
    '',
  ];
  const top = [...summary.slice(0, Math.max(1, height - 4)), tabs.join('')];

  const lines = status.by[grouping];
  const measure = lines.some(({ usd }) => usd) ? 'usd' : 'tokens';
  const most = Math.max(1e-9, ...lines.map((line) => line[measure]));
  const columns: Column<Line>[] = [
    { title: 'Last 30 days', cell: ({ name }) => oneLine(name), grow: true },
    { title: '', cell: (line) => bar(line[measure] / most, 'accent'), from: 70 },
    { title: 'Calls', cell: ({ calls }) => theme.fg('dim', String(calls)), align: 'right', from: 50 },
    { title: 'Tokens', cell: ({ tokens }) => theme.fg('muted', formatTokens(tokens)), align: 'right' },
    { title: 'Cost', cell: ({ usd }) => (usd ? formatDollars(usd) : theme.fg('dim', 'no price')), align: 'right' },
  ];
  return (
    <>
      <Lines lines={top} />
      <Room height={height - top.length}>
        {lines.length ? (
          <Table
            rows={lines}
            columns={columns}
            selected={selected}
            onSelect={(selected) => setView({ tab, selected })}
            heading
          />
        ) : (
          <Empty>Nothing has been spent.</Empty>
        )}
      </Room>
    </>
  );
}

function Budget(): ReactNode {
  const { client } = usePlace();
  const today = useFeed('spent_today');
  const { result, error } = useCall(() => client.call('budget_status', {}), [today?.calls]);
  return <Frame title="Budget">{result ? <Report status={result} /> : error && <Fault>{error}</Fault>}</Frame>;
}

export const budgetOverlay = (): Overlay => ({ name: 'Budget', size: { width: 96, height: 22 }, view: <Budget /> });
