import type { ThemeColor } from '@earendil-works/pi-coding-agent';
import type { ReactNode } from 'react';
import type { HostReading } from '../engine/host/host.ts';
import { counted, formatBytes } from '../engine/text/units.ts';
import { lineChart, sparkline } from './kit/charts.ts';
import { Empty, Lines } from './kit/frame.tsx';
import { usePlace } from './kit/surface.ts';
import { type Pane, pane } from './pane.ts';

const GAUGE_ROWS = 3;
const CHART_ROWS = { least: 5, wanted: 9 };
const LABEL_CELLS = 11;
const CPU: ThemeColor = 'accent';
const MEMORY: ThemeColor = 'mdLink';

const percent = (value: number): string => `${Math.round(value)}%`;

/** Quiet until it matters. */
const pressure = (share: number): ThemeColor => (share >= 90 ? 'error' : share >= 75 ? 'warning' : 'text');

function Host({ data: { history, cores, memoryTotal, load } }: { data: HostReading }): ReactNode {
  const { width, height, theme } = usePlace();
  const now = history.at(-1);
  if (!now) return <Empty>Measuring…</Empty>;

  const series = { cpu: history.map(({ cpu }) => cpu), memory: history.map(({ memory }) => memory) };
  const used = `${formatBytes((memoryTotal * now.memory) / 100)} of ${formatBytes(memoryTotal)}`;
  const details = [counted(cores, 'core'), used, `5m ${load[1]?.toFixed(1)}  15m ${load[2]?.toFixed(1)}`];
  const detailCells = width >= 48 ? Math.max(...details.map(({ length }) => length)) + 2 : 0;
  const gauge = (
    index: number,
    label: string,
    figure: string,
    colour: ThemeColor,
    values: number[],
    top: number,
  ): string =>
    theme.fg(colour, label.padEnd(5)) +
    theme.fg(pressure((100 * (values.at(-1) ?? 0)) / top), `${figure.padStart(5)} `) +
    theme.fg(colour, sparkline(values, top, width - LABEL_CELLS - detailCells)) +
    theme.fg('dim', detailCells ? (details[index] ?? '').padStart(detailCells) : '');

  const lines = [
    gauge(0, 'CPU', percent(now.cpu), CPU, series.cpu, 100),
    gauge(1, 'RAM', percent(now.memory), MEMORY, series.memory, 100),
    gauge(
      2,
      'Load',
      now.load.toFixed(now.load < 100 ? 2 : 0),
      'muted',
      history.map((sample) => sample.load),
      cores || 1,
    ),
  ];
  // The last pane also gets the rows that nobody wants, and a chart much taller than this is only noise.
  const rows = Math.min(height - GAUGE_ROWS - 1, Math.max(CHART_ROWS.wanted, Math.round(width / 4)));
  if (rows >= CHART_ROWS.least) {
    const both = [
      { values: series.memory, colour: MEMORY },
      { values: series.cpu, colour: CPU },
    ];
    lines.push('', ...lineChart(both, { width, height: rows }, theme));
  }
  return <Lines lines={lines} />;
}

export const hostPane: Pane = pane({
  title: 'Host',
  feed: 'host',
  demand: () => ({ rows: GAUGE_ROWS, spare: CHART_ROWS.wanted + 1 }),
  summary({ history }, theme) {
    const now = history.at(-1);
    const figure = (label: string, value: number): string =>
      `${theme.fg('muted', label)} ${theme.fg(pressure(value), percent(value))}`;
    return now && `${figure('CPU', now.cpu)} ${figure('RAM', now.memory)}`;
  },
  View: Host,
});
