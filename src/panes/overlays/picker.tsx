import { fuzzyFilter } from '@earendil-works/pi-tui';
import { type ReactNode, useMemo, useState } from 'react';
import { oneLine } from '../../engine/text/escapes.ts';
import { Field } from '../kit/field.tsx';
import { Empty, Frame, Room, Rule } from '../kit/frame.tsx';
import { type Overlay, usePlace } from '../kit/surface.ts';
import { type Column, Table } from '../kit/table.tsx';

export interface Choice {
  name: string;
  /** Another name that finds it. */
  alias?: string;
  text: string;
  keys?: string;
  group: string;
  /** Called when the selection comes to it. */
  preview?(): void;
  choose(): void;
}

interface PickerProps {
  title: string;
  choices: Choice[];
  query: string;
  start?: number;
}

/** With this many close matches, looser ones are only noise. */
const PLENTY = 20;

/** Names that begin with the query, then whole words anywhere, then looser matches of names, then of the rest. */
function rank(choices: Choice[], typed: string): Choice[] {
  const query = typed.trim().toLowerCase().replace(/^\//, '');
  if (!query) return choices;
  const namesOf = ({ name, alias }: Choice): string[] => [name.toLowerCase().replace(/^\/(skill:)?/, ''), alias ?? ''];
  const everything = ({ name, alias = '', text, keys = '', group }: Choice): string =>
    `${name} ${alias} ${text} ${keys} ${group}`;
  const words = query.split(/\s+/);
  const close = new Set([
    ...choices.filter((choice) => namesOf(choice)[0] === query),
    ...choices.filter(({ alias }) => alias === query),
    ...choices.filter((choice) => namesOf(choice).some((name) => name.startsWith(query))),
    ...choices.filter((choice) => words.every((word) => everything(choice).toLowerCase().includes(word))),
  ]);
  if (close.size >= PLENTY) return [...close];
  const byName = fuzzyFilter(choices, query, ({ name, alias = '' }) => `${name} ${alias}`);
  return [
    ...new Set([
      ...close,
      ...byName,
      ...fuzzyFilter(choices, query, ({ name, text }) => `${name} ${text.slice(0, 32)}`),
    ]),
  ];
}

function Picker({ title, choices, query: firstQuery, start = 0 }: PickerProps): ReactNode {
  const { theme, screen, height } = usePlace();
  const [{ query, selected }, setState] = useState({
    query: firstQuery,
    selected: firstQuery ? 0 : Math.max(0, start),
  });
  const found = useMemo(() => rank(choices, query), [choices, query]);

  const move = (next: { query: string; selected: number }): void => {
    setState(next);
    if (choices[0]?.preview) rank(choices, next.query)[next.selected]?.preview?.();
  };
  const choose = (choice: Choice): void => {
    screen.close();
    choice.choose();
  };
  const columns: Column<Choice>[] = [
    { title: 'Name', cell: ({ name }) => theme.fg('text', oneLine(name)), most: 26 },
    { title: 'What it does', cell: ({ text }) => theme.fg('muted', oneLine(text)), grow: true },
    { title: 'Keys', cell: ({ keys = '' }) => theme.fg('accent', keys), align: 'right', from: 50 },
    { title: 'From', cell: ({ group }) => theme.fg('dim', group), align: 'right', from: 70 },
  ];

  return (
    <Frame title={title} note={found.length ? `${selected + 1} of ${found.length}` : ''}>
      <Field label="› " value={query} placeholder="Type to search" onChange={(query) => move({ query, selected: 0 })} />
      <Rule />
      <Room height={height - 4}>
        {found.length === 0 && <Empty>Nothing matches.</Empty>}
        <Table
          rows={found}
          columns={columns}
          selected={selected}
          onSelect={(selected) => move({ query, selected })}
          open={{ hint: 'choose', run: choose }}
          arrowsOnly
        />
      </Room>
    </Frame>
  );
}

export function pickerOverlay({ size, ...props }: PickerProps & Pick<Overlay, 'size'>): Overlay {
  return { name: props.title, size, view: <Picker {...props} /> };
}
