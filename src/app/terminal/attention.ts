import type { Theme } from '@earendil-works/pi-coding-agent';
import type { Ask } from '../../engine/asks/ask.ts';
import { costOf, type Total } from '../../engine/budget/ledger.ts';
import type { Client } from '../../engine/client.ts';
import { oneLine } from '../../engine/text/escapes.ts';
import { draw } from './stray-output.ts';

/** A bell, which tmux and every terminal pass on, and a desktop notification in the dialect of this terminal. */
function notification(text: string): string {
  const { KITTY_WINDOW_ID, VTE_VERSION, TERM = '' } = process.env;
  if (KITTY_WINDOW_ID) return `\x07\x1b]99;;${text}\x1b\\`;
  return VTE_VERSION || /foot|rxvt/.test(TERM) ? `\x07\x1b]777;notify;custom-pi;${text}\x07` : `\x07\x1b]9;${text}\x07`;
}

/** What the status line always says: how many asks wait, and what today has cost. */
export class Attention {
  #asks: Ask[] = [];
  #today: Total | undefined;

  constructor(client: Client, changed: () => void) {
    client.feed('asks').subscribe((asks = []) => {
      const arrived = asks.find(({ id, waiting }) => waiting && !this.#asks.some((known) => known.id === id));
      if (arrived) draw(notification(`${oneLine(arrived.asker).replaceAll(';', ',')} is waiting for you in custom-pi`));
      this.#asks = asks;
      changed();
    });
    client.feed('spent_today').subscribe((today) => {
      this.#today = today;
      changed();
    }, 500);
  }

  get isWaiting(): boolean {
    return this.#asks.length > 0;
  }

  /** Without the panes' summaries, the room is wanted for hints, and only what waits is said. */
  notes(theme: Theme, summaries: string[] | undefined): string[] {
    return [
      ...(this.isWaiting ? [theme.style(`${this.#asks.length} waiting`, { fg: 'warning', bold: true })] : []),
      ...(summaries && this.#today?.calls ? [theme.fg('muted', `${costOf(this.#today)} today`)] : []),
      ...(summaries ?? []),
    ];
  }
}
