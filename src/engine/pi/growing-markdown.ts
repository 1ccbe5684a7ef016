import { Markdown } from '@earendil-works/pi-tui';
import { GrowingCode } from './growing-code.ts';

type Parameters = ConstructorParameters<typeof Markdown>;

type Rows = readonly string[];

interface Block {
  type: string;
  raw: string;
}

/** What can change how a later block reads, or be changed by one: open HTML, and display maths. */
const REACHES_ON = /<(a\b|pre|code|kbd|script|!--)|\$\$|\\\[/i;

/** The length of the leading blocks that nothing added to `text` could change. */
function settledLength(text: string, blocks: Block[]): number {
  let [offset, settled] = [0, 0];
  for (const [index, { type, raw }] of blocks.entries()) {
    // Until its first line is whole, a block may yet turn out to continue the list before it.
    if (blocks[index - 1]?.type === 'space' && text.includes('\n', offset) && /^\S/.test(raw)) settled = offset;
    if (!text.startsWith(raw, offset) || (type !== 'code' && REACHES_ON.test(raw))) break;
    offset += raw.length;
  }
  return settled;
}

/**
 * Markdown that is added to at its end. Pi reads the whole text again for each frame; this keeps the
 * rows of the blocks that are settled and reads only the rest. The rows are the same as Pi's.
 */
export class GrowingMarkdown extends Markdown {
  readonly #transform: NonNullable<Parameters[5]>['transform'];
  readonly #padding: number;
  readonly #rest: Markdown;
  readonly #code: GrowingCode;
  #source: string;
  #settled = { text: '', rows: [] as Rows };
  #last: { width: number; rows?: Rows } | undefined;
  #whole = false;

  constructor(...[text, paddingX, paddingY, theme, style, options]: Parameters) {
    super(text, paddingX, paddingY, theme, style, options);
    this.#code = new GrowingCode(theme);
    this.#rest = new Markdown('', paddingX, paddingY, this.#code.theme, style, { ...options, transform: undefined });
    [this.#source, this.#padding, this.#transform] = [text, paddingX, options?.transform];
  }

  override setText(text: string): void {
    super.setText(text);
    this.#source = text;
    if (this.#last) this.#last.rows = undefined;
  }

  override invalidate(): void {
    super.invalidate();
    this.#rest.invalidate();
    this.#code.forget();
    this.#last = undefined;
  }

  override render(width: number): Rows {
    if (this.#last?.width === width && this.#last.rows) return this.#last.rows;
    const source = this.#source;
    const text = (this.#transform?.(source, Math.max(1, width - 2 * this.#padding)) ?? source).replaceAll('\t', '   ');
    // A first render, such as of an old message, has nothing to build on and may be the only one.
    const growing = this.#last?.width === width;
    if (!growing || !text.startsWith(this.#settled.text)) this.#startOver();
    this.#code.growing = growing ? text : '';
    const rows = this.#rowsOf(text, width, growing);
    this.#last = { width, rows };
    return rows;
  }

  #startOver(): void {
    this.#settled = { text: '', rows: [] };
    this.#whole = false;
  }

  #rowsOf(text: string, width: number, settle: boolean): Rows {
    const rest = text.slice(this.#settled.text.length);
    const restRows = this.#draw(rest, width);
    const blocks: (Block[] & { links?: object }) | undefined = Reflect.get(this.#rest, 'cachedTokens')?.deref()?.tokens;
    const rows = this.#settled.rows.length ? this.#settled.rows.concat(restRows) : restRows;
    // A link definition applies to the whole text, and a carriage return throws the lengths of blocks off.
    if (!this.#whole && (rest.includes('\r') || Object.keys(blocks?.links ?? {}).length > 0)) {
      this.#startOver();
      this.#whole = true;
      return this.#draw(text, width);
    }
    const length = settle && !this.#whole && blocks ? settledLength(rest, blocks) : 0;
    if (length > 0 && rest.slice(0, length).trim()) {
      const added = this.#draw(rest.slice(0, length), width);
      this.#settled = {
        text: text.slice(0, this.#settled.text.length + length),
        rows: this.#settled.rows.concat(added),
      };
    }
    return rows;
  }

  #draw(text: string, width: number): Rows {
    this.#rest.setText(text);
    return this.#rest.render(width);
  }
}
