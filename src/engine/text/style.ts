/** The SGR code that turns each attribute on. Its place in this list is its bit. */
const ATTRIBUTES = [1, 2, 3, 4, 7, 9];
const [BOLD, FAINT, ITALIC, UNDERLINE, INVERSE, STRIKE] = [1, 2, 4, 8, 16, 32];
const TURNED_OFF: Record<number, number> = { 22: BOLD | FAINT, 23: ITALIC, 24: UNDERLINE, 27: INVERSE, 29: STRIKE };
const SEEN_ON_A_SPACE = UNDERLINE | INVERSE | STRIKE;

const SGR = /^\x1b\[([\d;:]*)m$/;
const LINK = /^\x1b\]8;[^;]*;([!-~\u00a0-\uffff]*)(?:\x07|\x1b\\)$/;
const MOST_REMEMBERED = 4096;

/** Colours are SGR parameters, such as `31` or `48;5;236`; empty means the terminal's own. */
export interface Look {
  readonly fg: string;
  readonly bg: string;
  readonly attributes: number;
  readonly link: string;
}

const known = new Map<string, Style>();

/** How a cell looks. Equal styles are nearly always one object, so cells compare by identity. */
export class Style implements Look {
  readonly fg: string;
  readonly bg: string;
  readonly attributes: number;
  readonly link: string;
  /** What a space in this style looks like, which ignores the foreground. */
  readonly blank: Style;
  /** Whether erasing a cell gives the same picture as writing a space. */
  readonly erasable: boolean;
  readonly #next = new Map<string, Style>();

  private constructor({ fg, bg, attributes, link }: Look) {
    [this.fg, this.bg, this.attributes, this.link] = [fg, bg, attributes, link];
    this.erasable = !link && !(attributes & SEEN_ON_A_SPACE);
    this.blank = this.erasable && (fg || attributes) ? Style.of({ fg: '', bg, attributes: 0, link }) : this;
  }

  static of(look: Look): Style {
    const key = `${look.fg}|${look.bg}|${look.attributes}|${look.link}`;
    let style = known.get(key);
    if (!style) {
      if (known.size >= MOST_REMEMBERED) {
        for (const old of known.values()) old.#next.clear();
        known.clear();
        known.set('||0|', PLAIN);
      }
      style = new Style(look);
      known.set(key, style);
    }
    return style;
  }

  /** The style after an escape sequence. Anything but SGR and a hyperlink leaves it as it is. */
  after(sequence: string): Style {
    let style = this.#next.get(sequence);
    if (style) return style;
    const [parameters, link] = [SGR.exec(sequence)?.[1], LINK.exec(sequence)?.[1]];
    if (parameters === undefined && link === undefined) return this;
    style = Style.of(parameters === undefined ? { ...this, link: link ?? '' } : applySgr(this, parameters));
    if (this.#next.size >= MOST_REMEMBERED) this.#next.clear();
    this.#next.set(sequence, style);
    return style;
  }
}

export const PLAIN: Style = Style.of({ fg: '', bg: '', attributes: 0, link: '' });
export const FADED: Style = Style.of({ ...PLAIN, attributes: FAINT });

function applySgr({ fg, bg, attributes, link }: Look, parameters: string): Look {
  const queue = parameters.split(';');
  for (let parameter = queue.shift(); parameter !== undefined; parameter = queue.shift()) {
    const [first, ...details] = parameter.split(':');
    const code = parameter === '4:0' ? 24 : Number(first);
    if (code === 0) [fg, bg, attributes] = ['', '', 0];
    else if (ATTRIBUTES.includes(code)) attributes |= 1 << ATTRIBUTES.indexOf(code);
    else if (code in TURNED_OFF) attributes &= ~(TURNED_OFF[code] ?? 0);
    else if (code === 39) fg = '';
    else if (code === 49) bg = '';
    else if ((code >= 30 && code <= 37) || (code >= 90 && code <= 97)) fg = String(code);
    else if ((code >= 40 && code <= 47) || (code >= 100 && code <= 107)) bg = String(code);
    else if (code === 38 || code === 48 || code === 58) {
      const colour = extendedColour(details.length ? details : queue.splice(0, queue[0] === '5' ? 2 : 4));
      if (colour && code === 38) fg = `38;${colour}`;
      if (colour && code === 48) bg = `48;${colour}`;
    }
  }
  return { fg, bg, attributes, link };
}

function extendedColour([kind, ...rest]: string[]): string | undefined {
  const count = kind === '5' ? 1 : 3;
  const values = rest.slice(-count).map(Number);
  const valid = (kind === '5' || kind === '2') && values.length === count && values.every((value) => value <= 255);
  return valid ? [kind, ...values].join(';') : undefined;
}

/** The shortest usual sequence that takes a terminal from one look to another. */
export function transition(from: Look, to: Look): string {
  const reset = (from.attributes & ~to.attributes) !== 0 || (!to.fg && !to.bg && !to.attributes);
  const start = reset ? PLAIN : from;
  let codes = reset && (from.fg || from.bg || from.attributes) ? ';0' : '';
  const added = to.attributes & ~start.attributes;
  for (let bit = 0; added >> bit; bit++) if (added & (1 << bit)) codes += `;${ATTRIBUTES[bit]}`;
  if (to.fg !== start.fg) codes += `;${to.fg || 39}`;
  if (to.bg !== start.bg) codes += `;${to.bg || 49}`;
  const link = to.link === from.link ? '' : `\x1b]8;;${to.link}\x07`;
  return codes ? `\x1b[${codes.slice(1)}m${link}` : link;
}
