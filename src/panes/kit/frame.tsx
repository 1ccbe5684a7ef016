import { visibleWidth, wrapTextWithAnsi } from '@earendil-works/pi-tui';
import { Box, Text } from 'ink';
import { type ReactNode, useMemo } from 'react';
import { fit } from '../../engine/text/cells.ts';
import { wantsColour } from '../../engine/text/colour.ts';
import { oneLine } from '../../engine/text/escapes.ts';
import { PlaceContext, usePlace } from './surface.ts';

interface FrameProps {
  title: string;
  /** Shown at the right of the title row: a count, a position or a key. */
  note?: string;
  children: ReactNode;
}

/** Styled lines, each cut to the room there is. */
export function Lines({ lines }: { lines: readonly string[] }): ReactNode {
  const { width } = usePlace();
  return lines.length > 0 && <Text>{lines.map((line) => fit(line, width)).join('\n')}</Text>;
}

/** Gives its children a smaller room. */
export function Room({ width, height, children }: { width?: number; height: number; children: ReactNode }): ReactNode {
  const outer = usePlace();
  const inner = useMemo(
    () => ({ ...outer, width: Math.max(1, width ?? outer.width), height: Math.max(0, height) }),
    [outer, width, height],
  );
  return (
    <Box width={inner.width} height={inner.height} flexDirection="column" flexShrink={0} overflow="hidden">
      <PlaceContext value={inner}>{children}</PlaceContext>
    </Box>
  );
}

function useBorder(): (text: string) => string {
  const { theme, focused } = usePlace();
  return (text) => theme.fg(focused ? 'borderAccent' : 'borderMuted', text);
}

function TitleRow({ title, note, corners }: Omit<FrameProps, 'children'> & { corners: string }): ReactNode {
  const { theme, width, focused } = usePlace();
  const border = useBorder();
  const tail = note && visibleWidth(note) + 18 <= width ? ` ${theme.fg('dim', note)} ` : '';
  const room = width - 6 - visibleWidth(tail);
  const name = theme.style(fit(title, Math.min(visibleWidth(title), room)), {
    fg: focused ? 'accent' : 'text',
    bold: true,
    inverse: focused && !wantsColour(),
  });
  const rule = '─'.repeat(Math.max(0, room - visibleWidth(name)));
  return <Lines lines={[`${border(`${corners[0]}─`)} ${name} ${border(rule)}${tail}${border(`─${corners[1]}`)}`]} />;
}

export function Side({ rows }: { rows: number }): ReactNode {
  const bar = useBorder()('│');
  return <Text>{Array.from({ length: rows }, () => bar).join('\n')}</Text>;
}

/** A pane in the sidebar: a title row, and a border on the left only, which scrolling leaves as it is. */
export function DockFrame({ title, note, first, children }: FrameProps & { first: boolean }): ReactNode {
  const { width, height } = usePlace();
  return (
    <>
      <TitleRow title={title} note={note} corners={first ? '╭─' : '├─'} />
      <Box gap={1} height={height - 1}>
        <Side rows={height - 1} />
        <Room width={width - 3} height={height - 1}>
          {children}
        </Room>
      </Box>
    </>
  );
}

/** The frame of every overlay. */
export function Frame({ title, note, children }: FrameProps): ReactNode {
  const { width, height } = usePlace();
  const border = useBorder();
  const rows = Math.max(0, height - 2);
  return (
    <>
      <TitleRow title={title} note={note} corners="╭╮" />
      <Box gap={1} height={rows}>
        <Side rows={rows} />
        <Room width={width - 4} height={rows}>
          {children}
        </Room>
        <Side rows={rows} />
      </Box>
      <Lines lines={[border(`╰${'─'.repeat(Math.max(0, width - 2))}╯`)]} />
    </>
  );
}

export function Empty({ children }: { children: string }): ReactNode {
  return <Lines lines={[usePlace().theme.fg('dim', children)]} />;
}

export function Fault({ children }: { children: string }): ReactNode {
  const { theme, width } = usePlace();
  return <Lines lines={wrapTextWithAnsi(theme.fg('error', oneLine(children)), width)} />;
}

export function Rule(): ReactNode {
  const { theme, width } = usePlace();
  return <Lines lines={[theme.fg('borderMuted', '─'.repeat(width))]} />;
}
