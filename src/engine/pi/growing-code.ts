import type { MarkdownTheme } from '@earendil-works/pi-tui';
import { lastHighlight } from './grammars.ts';

const NOTHING = { code: '', rows: [] as string[] };

/**
 * Colours only the new lines of the code block that is still being written. It picks up where no
 * string or comment is open, and the closing fence has the whole block coloured afresh.
 */
export class GrowingCode {
  readonly theme: MarkdownTheme;
  /** The Markdown being drawn, if it is still growing. */
  growing = '';
  #kept = NOTHING;

  constructor(theme: MarkdownTheme) {
    const { highlightCode } = theme;
    this.theme = { ...theme };
    // With no code yet the language's name may be half written, and asking for it would load every rare grammar.
    if (highlightCode)
      this.theme.highlightCode = (code, name) =>
        this.#rowsOf(code, (part) => highlightCode(part, code ? name : undefined));
  }

  forget(): void {
    this.#kept = NOTHING;
  }

  #rowsOf(code: string, colour: (code: string) => string[]): string[] {
    if (!code.trim() || !this.growing.endsWith(code)) {
      this.forget();
      return colour(code);
    }
    if (!code.startsWith(this.#kept.code)) this.forget();
    const kept = this.#kept;
    const whole = code.slice(kept.code.length, code.lastIndexOf('\n') + 1);
    lastHighlight.endedAtTop = true;
    const wholeRows = whole ? colour(whole).slice(0, -1) : [];
    if (lastHighlight.endedAtTop) this.#kept = { code: kept.code + whole, rows: kept.rows.concat(wholeRows) };
    return this.#kept.rows.concat(colour(code.slice(this.#kept.code.length)));
  }
}
