import type { EarlyScreen } from '../../engine/pi/host.ts';
import { CONTROL } from '../../engine/text/escapes.ts';
import { arrange } from './layout.ts';

const OPEN = '\x1b[?1049h\x1b[?2004h\x1b[?7l';
const CLOSE = '\x1b[?7h\x1b[?2004l\x1b[?1049l';
const PASTE = /\x1b\[200~([\s\S]*?)(?:\x1b\[201~|$)/g;
/** Pi's editor sits this far above the bottom of its pane: its lower rule, and two rows of footer. */
const EDITOR_RISE = 3;

type Write = typeof process.stdout.write;

/** The draft that some typed bytes leave, near enough to echo. Pi's editor gets the bytes themselves. */
function draftOf(typed: string): string {
  const keys = typed.replace(PASTE, (_, text: string) => text.replace(/\s/g, ' ').replace(CONTROL, ''));
  const draft: string[] = [];
  for (const key of keys.replace(CONTROL, (control) => (control.length === 1 ? control : ''))) {
    if (key === '\x7f' || key === '\b') draft.pop();
    else if (key === '\r' || key === '\x15') draft.length = 0;
    else if (key >= ' ' && !/[\x80-\x9f]/.test(key)) draft.push(key);
  }
  return draft.join('');
}

/** A prompt that echoes and keeps keys from the first moment, in the place where Pi's editor will appear. */
export class EarlyPrompt implements EarlyScreen {
  isShown = true;
  #typed = '';
  #fromCookedMode = true;
  readonly #write: Write = process.stdout.write.bind(process.stdout);

  constructor() {
    process.stdin.setRawMode(true).setEncoding('utf8').on('data', this.#onKeys);
    setImmediate(() => {
      this.#fromCookedMode = false;
    });
    process.on('exit', this.#onExit);
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, this.#onSignal);
    // Whatever else prints, such as an error or a package's installation, needs the ordinary screen.
    for (const stream of [process.stdout, process.stderr]) {
      stream.write = (...args: unknown[]): boolean => {
        this.release();
        return Reflect.apply(stream.write, stream, args);
      };
    }
    this.#draw(OPEN);
  }

  release(): void {
    if (!this.isShown) return;
    this.handOver();
    this.#write(CLOSE);
    process.stdin.setRawMode(false).pause();
  }

  takeTyped(): string {
    const typed = this.#typed;
    this.#typed = '';
    return typed;
  }

  handOver(): void {
    if (!this.isShown) return;
    this.isShown = false;
    process.stdin.off('data', this.#onKeys);
    process.off('exit', this.#onExit);
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.off(signal, this.#onSignal);
    for (const stream of [process.stdout, process.stderr]) Reflect.deleteProperty(stream, 'write');
  }

  readonly #onExit = (): void => this.release();

  readonly #onSignal = (signal: NodeJS.Signals): void => {
    this.release();
    process.kill(process.pid, signal);
  };

  readonly #onKeys = (keys: string): void => {
    // Until raw mode was on, the kernel turned each Enter into a line feed.
    const typed = this.#typed + (this.#fromCookedMode ? keys.replaceAll('\n', '\r') : keys);
    // As in Pi, Ctrl+C clears what was typed, and quits when there is nothing to clear.
    const drafts = typed.split('\x03');
    this.#typed = drafts.pop() ?? '';
    if (drafts.includes('')) this.#onSignal('SIGINT');
    else this.#draw('');
  };

  #draw(prefix: string): void {
    const { columns = 80, rows = 24 } = process.stdout;
    const pi = arrange({ columns, rows }, { visible: true, width: 0 }).conversation;
    const row = Math.max(2, pi.height - EDITOR_RISE);
    const at = (y: number, text: string): string => `\x1b[${y};1H\x1b[2K${text}`;
    const faint = (text: string): string => `\x1b[2m${text}\x1b[0m`;
    const rule = faint('─'.repeat(pi.width));
    const status = /[^\r]\r/.test(this.#typed) ? ' Starting… your prompt is queued.' : ' Starting…';
    const draft = [...draftOf(this.#typed)].slice(1 - pi.width).join('');
    const frame = prefix ? at(row - 1, rule) + at(row + 1, rule) : '';
    this.#write(prefix + frame + at(rows, faint(status)) + at(row, draft));
  }
}
