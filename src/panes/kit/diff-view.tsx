import { Box } from 'ink';
import { type ReactNode, useMemo } from 'react';
import { useCall } from './calls.ts';
import { diffLines } from './diff.ts';
import { Room, Rule, Side } from './frame.tsx';
import { Pager } from './pager.tsx';
import { usePlace } from './surface.ts';

const SIDE_BY_SIDE_FROM = 130;

function Diff({ before, after }: { before: string; after: string }): ReactNode {
  const { client, theme } = usePlace();
  const { result, error } = useCall(() => client.call('change_diff', { before, after }), []);
  const lines = useMemo(() => diffLines(result?.diff ?? error ?? '', theme), [result, error, theme]);
  return <Pager lines={lines} pagesOnly />;
}

interface WithDiffProps {
  /** How many rows the list has. */
  rows: number;
  shown: { before: string; after: string } | undefined;
  children: ReactNode;
}

/** A list of files, with the selected one's diff below it, or beside it where there is room. */
export function WithDiff({ rows, shown, children }: WithDiffProps): ReactNode {
  const { width, height } = usePlace();
  const diff = shown && <Diff key={shown.before + shown.after} before={shown.before} after={shown.after} />;
  if (width >= SIDE_BY_SIDE_FROM) {
    const left = Math.round(width * 0.4);
    return (
      <Box gap={1}>
        <Room width={left} height={height}>
          {children}
        </Room>
        <Side rows={height} />
        <Room width={width - left - 3} height={height}>
          {diff}
        </Room>
      </Box>
    );
  }
  const top = Math.min(rows, Math.max(2, Math.floor(height * 0.4)));
  return (
    <>
      <Room height={top}>{children}</Room>
      <Rule />
      <Room height={height - top - 1}>{diff}</Room>
    </>
  );
}
