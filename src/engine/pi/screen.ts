import { getCapabilities, ProcessTerminal, type Terminal, TuiAltScreen } from '@earendil-works/pi-tui';
import type { LayoutFrame } from '@pi-tui/layout.js';
import { normalizeTerminalOutput } from '@pi-tui/utils.js';
import { host, type Stage } from './host.ts';
import { FRAME_MS, pace } from './pacing.ts';
import { pictureIn } from './safe-line.ts';

const ENTER_ALT_SCREEN = '\x1b[?1049h';
const CLEAR = '\x1b[2J';

/** The real terminal, except that Pi sees only its own pane of it while the cockpit is up. */
export class PaneTerminal extends ProcessTerminal {
  readonly stage: Stage;
  inPane = false;
  forward: (data: string) => void = () => {};

  constructor(stage: Stage) {
    super();
    this.stage = stage;
  }

  override get columns(): number {
    return this.inPane ? this.stage.size().columns : super.columns;
  }

  override get rows(): number {
    return this.inPane ? this.stage.size().rows : super.rows;
  }

  override start(onInput: (data: string) => void, onResize: () => void): void {
    const { early } = host();
    early?.release();
    const typed = early?.takeTyped();
    this.forward = onInput;
    // Outside raw mode, as after an extension has printed, the kernel turned each Enter into a line feed.
    let typedAhead = !process.stdin.isRaw;
    setImmediate(setImmediate, () => {
      typedAhead = false;
    });
    super.start(
      (key) => {
        const data = typedAhead && key === '\n' ? '\r' : key;
        if (this.inPane) this.stage.input(data);
        else onInput(data);
      },
      () => {
        this.stage.paintAfresh();
        onResize();
      },
    );
    // Pi would restore the raw mode that it found, but that was the early screen's and not the shell's.
    Object.assign(this, { wasRaw: false });
    if (typed) process.nextTick(() => process.stdin.emit('data', typed));
  }

  override write(data: string): void {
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
  currentLayout: LayoutFrame | undefined;
  contentChanged: boolean;
  renderRequested: boolean;
  viewChangeRequested: boolean;
  getShowHardwareCursor(): boolean;
  beforeTerminalStart(): void;
  beforeTerminalStop(options: unknown): void;
  resetRenderState(): void;
  requestRender(): void;
  renderNow(): void;
  doRender(): void;
  getRenderInterval(): number;
}

const Base = TuiAltScreen as unknown as new (...args: ConstructorParameters<typeof TuiAltScreen>) => Renderer;

/** Pi's fullscreen renderer, handing each frame's rows to the cockpit instead of writing them. */
export class PaneRenderer extends Base {
  declare terminal: PaneTerminal;
  #onlyTranscript = false;
  #dockIsFresh = false;

  override beforeTerminalStart(): void {
    super.beforeTerminalStart();
    this.terminal.inPane = true;
    this.terminal.stage.enter();
    pace.afterDelivery = () => this.#drawDelivery();
  }

  override beforeTerminalStop(options: unknown): void {
    this.terminal.inPane = false;
    this.terminal.stage.leave();
    super.beforeTerminalStop(options);
  }

  /** A forced redraw, which is how an extension repairs the screen after using it. */
  override resetRenderState(): void {
    super.resetRenderState();
    if (this.terminal.inPane) this.terminal.stage.paintAfresh();
  }

  /** The seam ends Pi's `doRender` here, before it measures, compares and writes the rows. */
  showFrame(rows: string[], cursor: { row: number; col: number } | null, layout: LayoutFrame): void {
    const lines = rows.map(normalizeTerminalOutput);
    this.previousScreen = lines;
    this.currentLayout = layout;
    this.terminal.stage.show({
      lines,
      cursor: cursor ? { row: cursor.row, column: cursor.col, visible: this.getShowHardwareCursor() } : undefined,
      pictures: getCapabilities().images ? lines.flatMap((line, row) => pictureIn(line, row) ?? []) : [],
    });
  }

  /** While a reply is paced, a frame follows each delivery at once, and the spinner waits to share it. */
  override getRenderInterval(): number {
    const isPaced = performance.now() - pace.deliveredAt < FRAME_MS;
    return isPaced && !this.viewChangeRequested ? 1.5 * FRAME_MS : super.getRenderInterval();
  }

  override doRender(): void {
    const transcript = this.#onlyTranscript && this.currentLayout?.primaryScrollView?.children[0];
    // As for a scroll, Pi then reuses whatever is still in the last frame's cache.
    if (transcript && this.currentLayout?.renderCache.delete(transcript)) this.contentChanged = false;
    this.#dockIsFresh = this.contentChanged;
    super.doRender();
  }

  /** The editor and footer are a fifth of a frame's work and show only a spinner, so they sit out every other one. */
  #drawDelivery(): void {
    if (!this.renderRequested) return;
    this.#onlyTranscript = this.#dockIsFresh;
    this.renderNow();
    if (this.#onlyTranscript) this.requestRender();
    this.#onlyTranscript = false;
  }
}
