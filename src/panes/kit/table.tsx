import { visibleWidth } from '@earendil-works/pi-tui';
import { Box, type DOMElement, measureElement, Text } from 'ink';
import InkTableModule from 'ink-table';
import { createContext, type ReactNode, use, useRef } from 'react';
import { fit } from '../../engine/text/cells.ts';
import type { Binding } from './keys.ts';
import { selectionBar } from './marks.ts';
import { useHandler, usePlace } from './surface.ts';

export interface Column<Row> {
  title: string;
  /** Styled text for one row. Outside text must have been through `oneLine`. */
  cell(row: Row): string;
  /** Takes the room that the others leave. */
  grow?: boolean;
  most?: number;
  align?: 'right';
  /** Left out when the table is narrower than this. */
  from?: number;
}

interface TableProps<Row> {
  rows: readonly Row[];
  columns: Column<Row>[];
  selected: number;
  onSelect(index: number): void;
  /** For Enter, or a click on the row that is already selected. */
  open?: { hint: string; run(row: Row): void };
  heading?: boolean;
  /** Leaves letters for a text field. */
  arrowsOnly?: boolean;
  /** Leaves the page keys and the wheel for a text beside it. */
  rowsOnly?: boolean;
}

const InkTable = InkTableModule.default;

const GAP = 2;
const NARROWEST_GROWING = 8;

/** Each column's width, the gap after it included. */
function measure<Row>(columns: Column<Row>[], rows: readonly Row[], total: number, heading: boolean): number[] {
  const natural = columns.map(({ title, cell, grow, most = total }) => {
    const widest = grow ? 0 : Math.max(heading ? title.length : 0, ...rows.map((row) => visibleWidth(cell(row))));
    return Math.min(widest, most);
  });
  const gaps = natural.map((width, index): number =>
    index === columns.length - 1 || !(width || columns[index]?.grow) ? 0 : width === 1 ? 1 : GAP,
  );
  const growing = columns.filter(({ grow }) => grow).length;
  let spare = total - [...natural, ...gaps].reduce((sum, width) => sum + width, 0);
  for (; spare < growing * NARROWEST_GROWING && Math.max(...natural) > NARROWEST_GROWING; spare++) {
    natural[natural.indexOf(Math.max(...natural))] = Math.max(...natural) - 1;
  }
  const share = Math.max(0, Math.floor(spare / growing));
  return natural.map((width, index) => (columns[index]?.grow ? share : width) + (gaps[index] ?? 0));
}

const Widths = createContext<{ widths: number[]; headings: string[] }>({ widths: [], headings: [] });

/** ink-table pads by string length, which colours and wide characters throw off, so each cell is cut to size. */
function Cell({ children, column }: { children?: ReactNode; column: number }): ReactNode {
  const width = use(Widths).widths[column] ?? 0;
  return width > 0 && <Text>{fit(String(children).slice(1).trimEnd(), width)}</Text>;
}

/** ink-table gives a heading its column's key, which here is its number. */
function Heading({ children }: { children?: ReactNode }): ReactNode {
  const heading = use(Widths).headings[Number(children)];
  return heading && <Text>{heading}</Text>;
}

const NoRules = (): null => null;

function movement(
  count: number,
  selected: number,
  page: number,
  arrowsOnly: boolean,
  select: (index: number) => void,
): Binding[] {
  const to = (index: number) => (): void => select(Math.max(0, Math.min(count - 1, index)));
  const letter = <Key extends string>(key: Key): Key[] => (arrowsOnly ? [] : [key]);
  return [
    {
      keys: ['up', 'wheelUp', 'ctrl+p', ...letter('k')],
      run: to(selected - 1),
      hint: count > 1 ? 'select' : undefined,
      label: '↑↓',
    },
    { keys: ['down', 'wheelDown', 'ctrl+n', ...letter('j')], run: to(selected + 1) },
    { keys: ['pageUp'], run: to(selected - page) },
    { keys: ['pageDown'], run: to(selected + page) },
    { keys: arrowsOnly ? [] : ['home', 'g'], run: to(0) },
    { keys: arrowsOnly ? [] : ['end', 'G'], run: to(count - 1) },
  ];
}

/** The one table: every list of things is this, with its own columns. Only the rows in view are drawn. */
export function Table<Row>(props: TableProps<Row>): ReactNode {
  const { rows, selected, onSelect, open, heading = false, arrowsOnly = false } = props;
  const { width, height, theme, focused } = usePlace();
  const box = useRef<DOMElement>(null);
  const first = useRef(0);
  const page = Math.max(1, height - Number(heading));
  first.current = Math.max(0, Math.min(Math.max(first.current, selected - page + 1), selected, rows.length - page));
  const inView = rows.slice(first.current, first.current + page);
  const current = rows[selected];

  useHandler({
    bindings: [
      ...movement(rows.length, selected, page, arrowsOnly, onSelect).map((binding) =>
        props.rowsOnly ? { ...binding, keys: binding.keys.filter((key) => !/^(page|wheel)/.test(key)) } : binding,
      ),
      ...(open && current ? [{ keys: ['enter' as const], hint: open.hint, run: () => open.run(current) }] : []),
    ],
    click({ y, wasFocused }) {
      const offset = box.current ? y - measureElement(box.current).y - Number(heading) : -1;
      const row = inView[offset];
      if (row && first.current + offset === selected && wasFocused) open?.run(row);
      else if (row) onSelect(first.current + offset);
      return row !== undefined;
    },
  });

  const columns = props.columns.filter(({ from = 0 }) => width >= from);
  const widths = measure(columns, inView, width, heading);
  const sized = (text: string, index: number): string => {
    const gap = index === columns.length - 1 ? 0 : Math.min(GAP, (widths[index] ?? 0) - 1);
    return fit(fit(text, (widths[index] ?? 0) - gap, columns[index]?.align), widths[index] ?? 0);
  };
  const data = inView.map((row) => {
    const mark = (text: string): string => (focused && row === current ? selectionBar(text, theme) : text);
    return Object.fromEntries(columns.map(({ cell }, index) => [index, mark(sized(cell(row), index))]));
  });
  const headings = heading ? columns.map(({ title }, index) => sized(theme.fg('dim', title), index)) : [];

  return (
    <Box ref={box}>
      <Widths value={{ widths, headings }}>
        <InkTable
          data={data}
          columns={columns.map((_, index) => String(index))}
          cell={Cell}
          header={Heading}
          skeleton={NoRules}
        />
      </Widths>
    </Box>
  );
}
