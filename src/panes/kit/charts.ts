import type { Theme, ThemeColor } from '@earendil-works/pi-coding-agent';
import Line from 'blessed-contrib/lib/widget/charts/line.js';
import Sparkline from 'blessed-contrib/lib/widget/sparkline.js';

/** The last `width` values on a fixed scale from 0 to `top`. */
export function sparkline(values: number[], top: number, width: number): string {
  if (width <= 0) return '';
  const recent = values.slice(-width).map((value) => Math.round((100 * Math.min(value, top)) / top));
  const widget = new Sparkline({ width: width + 4, height: 1 });
  // It scales to its data, which would blow noise up to full height, so the scale's ends go in first.
  widget.setData([''], [[0, 100, ...recent]]);
  return (widget.content.trim().split('\r\n').at(-1) ?? '').slice(2).padEnd(width);
}

export interface Series {
  /** Percentages, oldest first. */
  values: number[];
  colour: ThemeColor;
}

const PENS = ['red', 'green', 'yellow', 'blue'];
/** What the widget keeps free for a border, in cells, and for its labels, in dots. */
const MARGIN = { columns: 6, rows: 2, labelDots: 10 };

/** How many values of a series fit in a chart this wide. */
const chartCapacity = (width: number): number => Math.max(2, 2 * width - MARGIN.labelDots - 2);

/** A Braille line chart from 0 to 100. The last series is drawn on top. */
export function lineChart(series: Series[], size: { width: number; height: number }, theme: Theme): string[] {
  const capacity = chartCapacity(size.width);
  const widget = new Line({
    width: size.width + MARGIN.columns,
    // Its two rows for labels under the axis are not used.
    height: size.height + MARGIN.rows + 2,
    maxY: 100,
    numYLabels: size.height >= 12 ? 4 : 2,
    wholeNumbersOnly: true,
    xPadding: MARGIN.labelDots - 2,
    xLabelPadding: 8,
    style: { text: 'white', baseline: 'black' },
  });
  widget.attach();
  // The canvas is new, and clearing it dot by dot would cost more than all the drawing.
  widget.ctx.clearRect = () => {};
  const x = new Array<string>(Math.min(capacity, Math.max(30, series[0]?.values.length ?? 0))).fill('');
  widget.setData(
    series.map(({ values }, pen) => ({ x, y: values.slice(-capacity), style: { line: PENS[pen] ?? '' } })),
  );
  widget.render();
  const roles: Record<string, ThemeColor | undefined> = { 0: 'borderMuted', 7: 'dim' };
  for (const [pen, { colour }] of series.entries()) roles[pen + 1] = colour;
  return widget.content
    .replace(/\x1b\[3(\d)m/g, (_, code) => (roles[code] ? theme.getFgAnsi(roles[code]) : '\x1b[22;39m'))
    .split('\n')
    .slice(0, size.height);
}
