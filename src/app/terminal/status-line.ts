import type { Theme } from '@earendil-works/pi-coding-agent';
import { visibleWidth } from '@earendil-works/pi-tui';
import { fit } from '../../engine/text/cells.ts';
import type { Hint } from '../../panes/kit/keys.ts';

export interface Status {
  /** Who has the keyboard. */
  focus: string;
  /** What the folded panes have to say, or a passing message. */
  notes: string[];
  hints: Hint[];
}

const GAP = '  ';
const FEWEST_HINT_CELLS = 13;

/** Notes on the left; on the right, as many whole hints as fit, most useful first. */
export function statusLine({ focus, notes, hints }: Status, width: number, theme: Theme): string {
  const label = theme.style(` ${focus} `, { fg: 'accent', bold: true, inverse: true });
  const all = [label, notes.join(theme.fg('dim', ' · '))].join(' ');
  const left = fit(all, Math.min(visibleWidth(all), width - FEWEST_HINT_CELLS));
  const room = width - visibleWidth(left) - 1;
  let right = '';
  for (const [index, { key, text }] of hints.entries()) {
    const longer = `${right}${GAP}${theme.fg('accent', key)} ${theme.fg('muted', text)}`;
    if (visibleWidth(longer) + (index > 0 && index < hints.length - 1 ? 2 : 0) > room) {
      if (visibleWidth(right) + 2 <= room) right += theme.fg('dim', ' …');
      break;
    }
    right = longer;
  }
  return left + fit(right, room, 'right');
}
