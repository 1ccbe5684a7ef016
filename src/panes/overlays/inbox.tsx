import { wrapTextWithAnsi } from '@earendil-works/pi-tui';
import { type ReactNode, useEffect, useMemo, useState } from 'react';
import type { Ask } from '../../engine/asks/ask.ts';
import { subjectOf } from '../../engine/asks/report.ts';
import { shortPath } from '../../engine/folders.ts';
import { oneLine, spelledOut } from '../../engine/text/escapes.ts';
import { formatAge } from '../../engine/text/units.ts';
import { useAction } from '../kit/calls.ts';
import { diffLines } from '../kit/diff.ts';
import { Empty, Frame, Room, Rule } from '../kit/frame.tsx';
import type { Binding } from '../kit/keys.ts';
import { Pager } from '../kit/pager.tsx';
import { Prompt } from '../kit/prompt.tsx';
import { type Overlay, type Place, useFeed, useHandler, usePlace } from '../kit/surface.ts';
import { type Column, Table } from '../kit/table.tsx';

const MOST_ROWS = 5;
/** An ask that has only just come into view has not been read, so keys that were on their way do not answer it. */
const READING_MS = 400;
const VERDICTS: Partial<Record<Ask['kind'], [string, string]>> = {
  budget: ['go on', 'stop'],
  offer: ['turn on', 'leave off'],
};

function linesOf(
  { why, detail, format, cwd, project, always, options = [], waiting, kind }: Ask,
  { theme, width }: Place,
): string[] {
  const prose = (text: string, role: 'warning' | 'dim' | 'text'): string[] =>
    wrapTextWithAnsi(theme.fg(role, spelledOut(text)), width);
  const exact = spelledOut(detail).split('\n');
  const body =
    format === 'diff'
      ? diffLines(detail, theme)
      : kind === 'offer'
        ? prose(detail, 'text')
        : exact.map((line, index) => (format && !index ? theme.fg('dim', '$ ') : '') + line);
  return [
    ...prose(why, detail ? 'warning' : 'text'),
    ...(detail ? ['', ...body] : []),
    ...(cwd && cwd !== project ? prose(`in ${shortPath(cwd, project)}`, 'dim') : []),
    ...(options.length
      ? ['', ...options.map((option, index) => `${theme.fg('accent', String(index + 1))} ${oneLine(option)}`)]
      : []),
    ...(always
      ? ['', ...prose(`"Always" allows, in this project: ${always.map(({ text }) => text).join('; ')}`, 'dim')]
      : []),
    ...(waiting || kind === 'offer'
      ? []
      : prose('Its asker has gone. The answer is kept for when its session goes on.', 'dim')),
  ];
}

function Answering({ ask, onAnswered }: { ask: Ask; onAnswered(): void }): ReactNode {
  const place = usePlace();
  const act = useAction();
  const [state, setState] = useState<'reading' | 'ready' | 'typing' | 'sent'>('reading');
  useEffect(() => {
    const timer = setTimeout(setState, READING_MS, 'ready');
    return () => clearTimeout(timer);
  }, []);

  const send = (answer: string, reason?: string): void => {
    setState('sent');
    void act('ask_answer', { id: ask.id, answer, reason }).then((worked) =>
      worked ? onAnswered() : setState('ready'),
    );
  };
  const type = (): void => setState('typing');
  const isQuestion = ask.kind === 'question';
  const [yes, no] = VERDICTS[ask.kind] ?? ['allow once', 'deny'];
  const answers: Binding[] = isQuestion
    ? [
        ...(ask.options ?? []).map((option, index, all) => ({
          keys: [`${index + 1}` as '1'],
          label: `1-${all.length}`,
          hint: index ? undefined : 'choose',
          run: () => send(option),
        })),
        { keys: ['r', 'enter'], hint: 'reply', run: type },
        { keys: ['n'], hint: 'decline', run: () => send('deny') },
      ]
    : [
        { keys: ['y'], hint: yes, run: () => send('once') },
        ...(ask.always ? [{ keys: ['a' as const], hint: 'always', run: () => send('always') }] : []),
        { keys: ['n'], hint: no, run: ask.kind === 'offer' ? () => send('deny') : type },
      ];
  useHandler({ bindings: state === 'ready' ? answers : [] });

  const lines = useMemo(() => linesOf(ask, place), [ask.waiting, place]);
  return (
    <>
      <Room height={place.height - Number(state === 'typing')}>
        <Pager lines={lines} pagesOnly />
      </Room>
      {state === 'typing' && (
        <Prompt
          label={isQuestion ? 'Reply:' : 'Why not:'}
          placeholder={isQuestion ? '' : 'for the model; may be left empty'}
          verb={isQuestion ? 'send' : 'deny'}
          onSubmit={(text) => (isQuestion ? send(text) : send('deny', text))}
          onCancel={() => setState('ready')}
        />
      )}
    </>
  );
}

function Inbox(): ReactNode {
  const { theme, height, screen } = usePlace();
  const asks = useFeed('asks') ?? [];
  const [selectedId, select] = useState<number>();
  const selected = Math.max(
    0,
    asks.findIndex(({ id }) => id === selectedId),
  );
  const ask = asks[selected];
  const rows = Math.min(asks.length, height < 14 ? 1 : MOST_ROWS);
  const columns: Column<Ask>[] = [
    { title: '', cell: ({ waiting }) => theme.fg(waiting ? 'warning' : 'dim', '◆') },
    { title: 'From', cell: ({ asker }) => theme.bold(oneLine(asker)) },
    { title: 'About', cell: (one) => theme.fg('muted', subjectOf(one)), grow: true },
    { title: 'Asked', cell: ({ askedAt }) => theme.fg('dim', formatAge(askedAt)), align: 'right', from: 50 },
  ];
  return (
    <Frame title="Inbox" note={ask && `${selected + 1} of ${asks.length}`}>
      {ask ? (
        <>
          <Room height={rows}>
            <Table
              rows={asks}
              columns={columns}
              selected={selected}
              onSelect={(index) => select(asks[index]?.id)}
              arrowsOnly
              rowsOnly
            />
          </Room>
          <Rule />
          <Room height={height - rows - 3}>
            <Answering key={ask.id} ask={ask} onAnswered={() => asks.length === 1 && screen.close()} />
          </Room>
        </>
      ) : (
        <Empty>Nothing is waiting for you.</Empty>
      )}
    </Frame>
  );
}

export const inboxOverlay = (): Overlay => ({ name: 'Inbox', size: { width: 110, height: 26 }, view: <Inbox /> });
