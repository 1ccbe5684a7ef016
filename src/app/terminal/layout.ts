import type { Size } from '../../engine/pi/host.ts';

export interface Rect {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Layout {
  conversation: Rect;
  /** Absent when the panes are hidden, or folded into the status line. */
  sidebar?: Rect;
  /** All but the status line. */
  body: Rect;
  status: Rect;
}

const NARROWEST_WITH_PANES = 100;
const SIDEBAR = { share: 0.28, narrowest: 36, widest: 60 };
const NARROWEST_CONVERSATION = 40;
/** With fewer, Pi's dialogs cover the status line. */
const FEWEST_ROWS_FOR_DIALOGS = 16;

const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(value, most));

export const contains = ({ x, y, width, height }: Rect, column: number, row: number): boolean =>
  column >= x && column < x + width && row >= y && row < y + height;

export function arrange(
  { columns, rows }: Size,
  panes: { visible: boolean; width: number },
  hasDialog = false,
): Layout {
  const height = Math.max(1, rows - 1);
  const body = { x: 0, y: 0, width: columns, height };
  const status = { x: 0, y: height, width: columns, height: rows - height };
  if (!panes.visible || columns < NARROWEST_WITH_PANES) {
    const needsEveryRow = hasDialog && rows < FEWEST_ROWS_FOR_DIALOGS;
    return { conversation: needsEveryRow ? { ...body, height: rows } : body, body, status };
  }
  const width = panes.width
    ? clamp(panes.width, 24, columns - NARROWEST_CONVERSATION)
    : clamp(Math.round(columns * SIDEBAR.share), SIDEBAR.narrowest, SIDEBAR.widest);
  const sidebar = { x: columns - width, y: 0, width, height };
  return { conversation: { ...body, width: sidebar.x }, sidebar, body, status };
}

/** Rows of body that a pane has content for, and more that it could use if nobody else can. */
export interface Demand {
  rows: number;
  spare?: number;
}

/** The height of each pane, title included. Rows are dealt out one at a time, so no busy pane starves another. */
export function shareRows(total: number, demands: Demand[]): number[] {
  const heights = demands.map(() => 0);
  let left = total;
  const deal = (most: (demand: Demand) => number): void => {
    for (let before = -1; left > 0 && left !== before; ) {
      before = left;
      for (const [index, demand] of demands.entries()) {
        const height = heights[index] ?? 0;
        if (left === 0 || height >= 1 + most(demand)) continue;
        heights[index] = height + 1;
        left -= 1;
      }
    }
  };
  deal(() => 0);
  deal(({ rows }) => Math.min(rows, 3));
  // An empty pane's one line, which says how to fill it.
  deal(() => 1);
  deal(({ rows }) => rows);
  deal(({ rows, spare = 0 }) => rows + spare);
  if (heights.length) heights.push((heights.pop() ?? 0) + left);
  return heights;
}

export function centred(within: Rect, most: { width: number; height: number }): Rect {
  const width = within.width <= most.width + 4 ? within.width : most.width;
  const height = Math.min(most.height, within.height);
  return { x: Math.floor((within.width - width) / 2), y: Math.floor((within.height - height) / 3), width, height };
}
