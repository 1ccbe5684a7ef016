import type { Theme } from '@earendil-works/pi-coding-agent';
import { visibleWidth, wrapTextWithAnsi } from '@earendil-works/pi-tui';
import { type ReactNode, useMemo } from 'react';
import { labelsOf } from '../engine/memory/describe.ts';
import type { Chat, Fact, Triplet } from '../engine/memory/types.ts';
import { oneLine, plainText } from '../engine/text/escapes.ts';
import { Room, Rule } from './kit/frame.tsx';
import { Pager } from './kit/pager.tsx';
import { usePlace } from './kit/surface.ts';

/** Entities stand out from the predicate, which is red for a denial. Short of room, arrows go first, then folders. */
export function styledTriplet(triplet: Triplet, theme: Theme, room = Number.POSITIVE_INFINITY): string {
  const { subject, predicate, object, polarity, stale } = triplet;
  const verb = theme.fg(polarity === 'negative' ? 'error' : 'muted', oneLine(predicate));
  const joined = (gap: string, shortened = (name: string) => name): string => {
    const [from, to] = [subject, object].map((name) => theme.fg(stale ? 'dim' : 'text', oneLine(shortened(name))));
    return [from, verb, to].join(theme.fg('dim', gap));
  };
  const fitting = [joined(' → '), joined(' ')].find((text) => visibleWidth(text) <= room);
  return fitting ?? joined(' ', (name) => name.replace(/^\S+\/(?=\S+\.\w+$)/, ''));
}

export const standingOf = ({ confidence, stale }: Triplet, theme: Theme): string =>
  stale
    ? theme.fg('warning', 'stale')
    : theme.fg('dim', confidence.toFixed(confidence * 10 === Math.round(confidence * 10) ? 1 : 2));

function evidenceOf(memory: Fact | Chat): string[] {
  const { session, entryId, quote } = memory.kind === 'chat' ? { ...memory, quote: undefined } : memory.source;
  return [
    ...(quote ? [`“${quote}”`] : []),
    ...(session ? [`custom-pi --session ${session}${entryId ? ` (entry ${entryId})` : ''}`] : []),
  ];
}

function Detail({ memory, note }: { memory: Fact | Chat; note?: string }): ReactNode {
  const { theme, width } = usePlace();
  const lines = useMemo(() => {
    const expiry =
      memory.kind === 'chat' ? [] : [memory.expiresAt ? `until ${memory.expiresAt.slice(0, 10)}` : 'never expires'];
    const paragraphs = [
      ...(memory.kind === 'triplet'
        ? [styledTriplet(memory, theme)]
        : plainText(memory.text).replaceAll('\t', '  ').split('\n')),
      ...(note ? [theme.fg('warning', oneLine(note))] : []),
      theme.fg('muted', oneLine([...labelsOf(memory), ...expiry, memory.id].join(' · '))),
      ...evidenceOf(memory).map((line) => theme.fg('dim', oneLine(line))),
    ];
    return paragraphs.flatMap((paragraph) => wrapTextWithAnsi(paragraph, width));
  }, [memory, note, theme, width]);
  return <Pager lines={lines} pagesOnly />;
}

/** A list, with all about its selected memory below it where there is room. */
export function WithDetail({
  memory,
  note,
  children,
}: {
  memory?: Fact | Chat;
  note?: string;
  children: ReactNode;
}): ReactNode {
  const { height } = usePlace();
  const rows = memory && height >= 9 ? Math.min(10, Math.max(4, Math.round(height / 3))) : 0;
  return (
    <>
      <Room height={rows ? height - rows - 1 : height}>{children}</Room>
      {memory && rows > 0 && (
        <>
          <Rule />
          <Room height={rows}>
            <Detail key={memory.id} memory={memory} note={note} />
          </Room>
        </>
      )}
    </>
  );
}
