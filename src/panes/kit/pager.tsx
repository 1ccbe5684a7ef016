import { type ReactNode, useMemo, useState } from 'react';
import { parseLine } from '../../engine/text/cells.ts';
import { plainText } from '../../engine/text/escapes.ts';
import { Field } from './field.tsx';
import { Lines, Room } from './frame.tsx';
import type { Binding } from './keys.ts';
import { highlight } from './marks.ts';
import { useHandler, usePlace } from './surface.ts';
import { type Position, Viewport } from './viewport.ts';

interface PagerProps {
  /** Styled lines. A new array whenever they change. */
  lines: readonly string[];
  /** How many earlier lines have been let go. */
  first?: number;
  /** Opens at the end and follows it. */
  follow?: boolean;
  /** The owner's keys, which rest while a search is being typed. */
  bindings?: Binding[];
  /** Beside a list, which has the arrows and the letters. */
  pagesOnly?: boolean;
}

interface Search {
  query: string;
  typing: boolean;
  /** The line of the current match. */
  line?: number;
}

const WHEEL_ROWS = 3;

const folded = (line: string): string => plainText(line).toLowerCase();

/** Kept for each text, because every key of a query searches it again. */
const foldedLines = new WeakMap<readonly string[], string[]>();

function linesWith(query: string, lines: readonly string[], first: number): number[] {
  if (!query) return [];
  const searched = foldedLines.get(lines) ?? folded(lines.join('\n')).split('\n');
  foldedLines.set(lines, searched);
  const found: number[] = [];
  for (let index = 0; index < searched.length; index++) if (searched[index]?.includes(query)) found.push(first + index);
  return found;
}

/** Long text, wrapped, with scrolling and search. */
export function Pager({ lines, first = 0, follow = false, bindings = [], pagesOnly }: PagerProps): ReactNode {
  const { width, height, theme } = usePlace();
  const [wanted, setTop] = useState<Position | undefined>(follow ? undefined : { line: 0, row: 0 });
  const [search, setSearch] = useState<Search>();
  const query = search?.query.toLowerCase() ?? '';
  const matches = useMemo(() => linesWith(query, lines, first), [query, lines, first]);

  const paused = follow && wanted !== undefined;
  // Whoever is deciding about a text must know that there is more of it.
  const isLong = pagesOnly && new Viewport(lines, first, width, height).move({ line: first, row: 0 }, 0) !== undefined;
  const rows = Math.max(1, height - (search || paused || isLong ? 1 : 0));
  const viewport = new Viewport(lines, first, width, rows);
  const top = (wanted && viewport.move(wanted, 0)) ?? viewport.end;
  const scroll = (by: number) => (): void => setTop(viewport.move(top, by));

  function goTo(line: number | undefined, next: Search): void {
    setSearch({ ...next, line });
    if (line === undefined) return;
    const text = plainText(lines[line - first] ?? '');
    const column = parseLine(text.slice(0, text.toLowerCase().indexOf(next.query.toLowerCase()))).glyphs.length;
    // Even a match on the last page holds the view, or new output would carry it away.
    setTop(viewport.move({ line, row: Math.floor(column / width) }, -Math.floor(rows / 2)) ?? viewport.end);
  }

  function onQuery(typed: string): void {
    const found = linesWith(typed.toLowerCase(), lines, first);
    goTo(found.find((line) => line >= top.line) ?? found.at(-1), { query: typed, typing: true });
  }

  const at = search?.line ?? top.line;
  const searching: Binding[] = search
    ? [
        { keys: ['escape'], hint: 'end search', run: () => setSearch(undefined) },
        ...((search.typing
          ? [{ keys: ['enter'], hint: 'done', run: () => setSearch(query ? { ...search, typing: false } : undefined) }]
          : [
              {
                keys: ['n'],
                hint: 'match',
                label: 'n/N',
                run: () => goTo(matches.find((line) => line > at) ?? matches[0], search),
              },
              { keys: ['N'], run: () => goTo(matches.findLast((line) => line < at) ?? matches.at(-1), search) },
            ]) satisfies Binding[]),
      ]
    : [];
  const overflows = viewport.move(viewport.start, 0) !== undefined;
  const reading: Binding[] = [
    // In a search Esc ends the search, and only then is it the owner's again.
    ...bindings.filter(({ keys }) => !(search && keys.includes('escape'))),
    {
      keys: ['/'],
      hint: overflows || follow ? 'search' : undefined,
      run: () => setSearch({ query: '', typing: true }),
    },
    { keys: ['up', 'k'], hint: overflows ? 'scroll' : undefined, label: '↑↓', run: scroll(-1) },
    { keys: ['down', 'j'], run: scroll(1) },
    { keys: ['pageUp'], run: scroll(1 - rows) },
    { keys: ['pageDown', 'space'], run: scroll(rows - 1) },
    { keys: ['g', 'home'], hint: overflows ? 'top/end' : undefined, label: 'g/G', run: () => setTop(viewport.start) },
    { keys: ['G', 'end'], run: () => setTop(undefined) },
  ];
  const wheel: Binding[] = [
    { keys: ['wheelUp'], run: scroll(-WHEEL_ROWS) },
    { keys: ['wheelDown'], run: scroll(WHEEL_ROWS) },
  ];
  const paging: Binding[] = [
    { keys: ['pageDown'], hint: overflows ? 'more' : undefined, run: scroll(rows - 1) },
    { keys: ['pageUp'], run: scroll(1 - rows) },
  ];
  useHandler({ bindings: [...(pagesOnly ? paging : [...searching, ...(search?.typing ? [] : reading)]), ...wheel] });

  const decorate = (line: string, number: number): string =>
    query && folded(line).includes(query)
      ? highlight(line, query, theme.getFgAnsi(number === search?.line ? 'warning' : 'muted'))
      : line;
  const count = matches.length ? `${matches.indexOf(at) + 1} of ${matches.length}` : 'no match';
  const position = `line ${top.line + 1} of ${first + lines.length} · ${isLong ? (wanted ? 'PgDn shows more' : 'the end') : 'G follows the end'}`;
  const footer = search ? `/${search.query}  ${theme.fg('dim', count)}` : theme.fg('dim', position);

  return (
    <>
      <Room height={rows}>
        <Lines lines={viewport.rows(top, decorate)} />
      </Room>
      {search?.typing ? (
        <Field label="/" value={search.query} onChange={onQuery} note={query && count} />
      ) : (
        (search || paused || isLong) && <Lines lines={[footer]} />
      )}
    </>
  );
}
