import { ProcessTerminal, type Terminal, TuiAltScreen } from '@earendil-works/pi-tui';
import { normalizeTerminalOutput } from '@pi-tui/utils.js';
import { type Frame, host, type Stage } from './host.ts';
import { FRAME_MS, pace } from './pacing.ts';
import { pictureIn } from './safe-line.ts';

const ENTER_ALT_SCREEN = '\x1b[?1049h';
const CLEAR = '\x1b[2J';

/** The real terminal, except that Pi sees only its own pane of it while the cockpit is up. */
export class PaneTerminal extends ProcessTerminal {
  readonly stage: Stage;
  mode: 'whole' | 'pane' | 'drawing' = 'whole';
  forward: (data: string) => void = () => {};

  constructor(stage: Stage) {
    super();
    this.stage = stage;
  }

  override get columns(): number {
    return this.mode === 'whole' ? super.columns : this.stage.size().columns;
  }

  override get rows(): number {
    return this.mode === 'whole' ? super.rows : this.stage.size().rows;
  }

  override start(onInput: (data: string) => void, onResize: () => void): void {
    const { early } = host();
    early?.release();
    const typed = early?.takeTyped();
    this.forward = onInput;
    super.start(
      (data) => (this.mode === 'whole' ? onInput(data) : this.stage.input(data)),
      () => {
        this.stage.resized();
        onResize();
      },
    );
    // Pi would restore the raw mode that it found, but that was the early screen's and not the shell's.
    Object.assign(this, { wasRaw: false });
    if (typed) process.nextTick(() => process.stdin.emit('data', typed));
  }

  override write(data: string): void {
    if (this.mode === 'drawing') return;
    // Switching again would blank the early prompt, and overwrite the saved cursor in some terminals.
    const { early } = host();
    const takingOver = early?.isShown && data.startsWith(ENTER_ALT_SCREEN);
    if (takingOver) early.handOver();
    super.write(takingOver ? data.slice(ENTER_ALT_SCREEN.length).replace(CLEAR, '') : data);
  }
}

/** The members of Pi's renderer that its types keep private. */
interface Renderer {
  terminal: Terminal;
  previousScreen: string[];
  lastRenderAt: number;
  viewChangeRequested: boolean;
  stopped: boolean;
  getShowHardwareCursor(): boolean;
  beforeTerminalStart(): void;
  beforeTerminalStop(options: unknown): void;
  doRender(): void;
  getRenderInterval(): number;
  applyLineResets(lines: string[]): string[];
  extractCursorPosition(lines: string[], height: number): { row: number; col: number } | null;
}

const Base = TuiAltScreen as unknown as new (...args: ConstructorParameters<typeof TuiAltScreen>) => Renderer;

/** Pi's fullscreen renderer, handing each frame's rows to the cockpit instead of writing them. */
export class PaneRenderer extends Base {
  declare terminal: PaneTerminal;
  #cursor: Frame['cursor'];

  override beforeTerminalStart(): void {
    this.terminal.mode = 'pane';
    super.beforeTerminalStart();
    this.terminal.stage.enter();
  }

  override beforeTerminalStop(options: unknown): void {
    this.terminal.mode = 'whole';
    this.terminal.stage.leave();
    super.beforeTerminalStop(options);
  }

  override doRender(): void {
    if (this.stopped || this.terminal.mode !== 'pane') return;
    this.terminal.mode = 'drawing';
    try {
      super.doRender();
    } finally {
      this.terminal.mode = 'pane';
    }
    const lines = this.previousScreen;
    const pictures = lines.flatMap((line, row) => pictureIn(line, row) ?? []);
    this.terminal.stage.show({ lines, cursor: this.#cursor, pictures });
  }

  override extractCursorPosition(lines: string[], height: number): { row: number; col: number } | null {
    const found = super.extractCursorPosition(lines, height);
    this.#cursor = found ? { row: found.row, column: found.col, visible: this.getShowHardwareCursor() } : undefined;
    return found;
  }

  /** The compositor cleans and closes every row itself, and it is quickest with the very strings that it has seen. */
  override applyLineResets(lines: string[]): string[] {
    return this.terminal.mode === 'drawing' ? lines.map(normalizeTerminalOutput) : super.applyLineResets(lines);
  }

  /** While a reply is paced, a frame follows each delivery at once, and the spinner waits to share it. */
  override getRenderInterval(): number {
    const sinceDelivery = performance.now() - pace.deliveredAt;
    if (this.viewChangeRequested || sinceDelivery > 2 * FRAME_MS) return super.getRenderInterval();
    return pace.deliveredAt > this.lastRenderAt ? 0 : 2 * FRAME_MS;
  }
}
