import type { ReactNode } from 'react';
import { fit } from '../../engine/text/cells.ts';
import { Frame } from '../kit/frame.tsx';
import { Pager } from '../kit/pager.tsx';
import { type Overlay, usePlace } from '../kit/surface.ts';

export interface HelpRow {
  keys: string;
  text: string;
  slash?: string;
}

const IN_A_PANE: HelpRow[] = [
  { keys: 'Enter', text: 'Open the row, or zoom' },
  { keys: 'Tab', text: 'Next pane' },
  { keys: 'Esc', text: 'Back to Pi' },
];
const ELSEWHERE: HelpRow[] = [
  { keys: '', text: 'Inspect background processes', slash: '/ps' },
  { keys: '', text: "Pi's own keys", slash: '/hotkeys' },
];
const MOUSE: HelpRow[] = [
  { keys: 'Click', text: 'Focus a pane, or pick a row' },
  { keys: 'Wheel', text: 'Scroll what is under it' },
  { keys: 'Drag', text: 'Copy from the conversation' },
];

function Help({ sections }: { sections: [string, HelpRow[]][] }): ReactNode {
  const { theme, width } = usePlace();
  const keyCells = Math.min(
    Math.max(...sections.flatMap(([, rows]) => rows.map(({ keys }) => keys.length))),
    width / 3,
  );
  const wide = width >= 64;
  const line = ({ keys, text, slash = '' }: HelpRow): string => {
    const shown = wide ? keys : keys.split(' ')[0] || slash;
    const row = `${theme.fg('accent', fit(shown, wide ? keyCells : 8))}  ${text}`;
    return wide ? fit(row, width - 10) + theme.fg('muted', slash) : row;
  };
  const lines = sections.flatMap(([title, rows], index) => [
    ...(index ? [''] : []),
    theme.fg('dim', title),
    ...rows.map(line),
  ]);
  return <Pager lines={lines} />;
}

export function helpOverlay(everywhere: HelpRow[]): Overlay {
  const sections: [string, HelpRow[]][] = [
    ['Anywhere', [...everywhere, ...ELSEWHERE]],
    ['In a focused pane', IN_A_PANE],
    ['Mouse', MOUSE],
  ];
  const height = sections.reduce((sum, [, rows]) => sum + rows.length + 2, 1);
  const view = (
    <Frame title="Keys" note="change them in custom-pi.yaml">
      <Help sections={sections} />
    </Frame>
  );
  return { name: 'Help', size: { width: 76, height }, view };
}
