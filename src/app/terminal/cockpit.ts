import { join } from 'node:path';
import { isKeyRelease } from '@earendil-works/pi-tui';
import { type Client, createClient } from '../../engine/client.ts';
import type { Engine } from '../../engine/engine.ts';
import { messageOf } from '../../engine/errors.ts';
import type { Stop } from '../../engine/feeds/feed.ts';
import { LOG_FILE } from '../../engine/paths.ts';
import type { Conversation, Frame, Size, Stage } from '../../engine/pi/host.ts';
import { keyLabel } from '../../engine/settings/keys.ts';
import type { KeyName, PaneName, Settings } from '../../engine/settings/schema.ts';
import type { Hint } from '../../panes/kit/keys.ts';
import { opensOverlay, SCREEN_COMMANDS } from './commands.ts';
import type { Layer } from './compositor/compositor.ts';
import type { Desk } from './desk.ts';
import { Display, terminalSize } from './display.ts';
import { loadDesk } from './ink/load.ts';
import { isReply, type Mouse, movedTo, parseMouse } from './input.ts';
import { Keymap } from './keymap.ts';
import { arrange, contains, type Layout } from './layout.ts';
import { statusLine } from './status-line.ts';
import { divertStrayOutput } from './stray-output.ts';

/** Ink and React load after Pi is up, and after a prompt typed during the start has gone out. */
const PANES_AFTER_MS = 120;
const WARM_UP_AFTER_MS = 300;

/** All of the scene but Pi's rows. It changes far less often than they do, so it is kept between frames. */
interface Surroundings {
  size: Size;
  conversation: Omit<Layer, 'lines'>;
  others: Layer[];
  covered: boolean;
  hasKeyboard: boolean;
}

/** The screen around Pi: gives it its room, stacks its frames with the panes', and routes keys and the mouse. */
export class Cockpit implements Stage {
  readonly slashCommands = SCREEN_COMMANDS.flatMap(({ slash, title }) =>
    slash ? { name: slash, description: title } : [],
  );
  readonly client: Client;
  /** Which panes are wanted, and whether any are. */
  panes: { names: PaneName[]; visible: boolean } = { names: [], visible: true };
  /** Set by `attach`, before Pi first draws. */
  conversation!: Conversation;
  keymap!: Keymap;
  readonly #engine: Engine;
  readonly #display = new Display();
  /** Pi's last frame, and the room that it was drawn for. */
  #frame: (Frame & Size) | undefined;
  #settings: Settings | undefined;
  #colours: unknown;
  #surround: Surroundings | undefined;
  #desk: Desk | undefined;
  #loading: Promise<void> | undefined;
  /** Work, and the keys after it, that waits for the desk to load. */
  #waiting: (() => void)[] = [];
  #held: string[] | undefined;
  /** Set while the cockpit owns the screen. */
  #release: Stop | undefined;
  #paintDue = false;
  #draggingInPi = false;

  constructor(engine: Engine) {
    this.#engine = engine;
    this.client = createClient(engine, { kind: 'person', via: 'terminal' });
  }

  get layout(): Layout {
    const visible = this.panes.visible && this.panes.names.length > 0;
    return arrange(terminalSize(), { visible, width: this.#settings?.panes.width ?? 0 }, this.conversation.hasDialog());
  }

  get isActive(): boolean {
    return this.#release !== undefined;
  }

  attach(conversation: Conversation): void {
    this.conversation = conversation;
    this.configure();
  }

  configure(): string[] {
    const { values } = this.#engine.settings;
    if (String(values.panes.show) !== String(this.#settings?.panes.show)) this.panes.names = [...values.panes.show];
    this.#settings = values;
    this.keymap = new Keymap(values.keys, (key) => this.conversation.bindsKey(key));
    this.rearrange();
    return this.keymap.problems;
  }

  ready(): void {
    setTimeout(() => this.#withDesk(() => {}), PANES_AFTER_MS).unref();
    setTimeout(() => void this.#engine.warmUp(), WARM_UP_AFTER_MS).unref();
  }

  enter(): void {
    const { agentDir, secrets } = this.#engine;
    this.#release = divertStrayOutput(join(agentDir, LOG_FILE), (text) => secrets.recent().text(text));
    this.#display.invalidate({ lost: true });
    this.#frame = undefined;
    this.rearrange();
  }

  leave(): void {
    this.#release?.();
    this.#release = undefined;
    this.#desk?.arrange();
  }

  size(): Size {
    const { width, height } = this.layout.conversation;
    return { columns: width, rows: height };
  }

  paintAfresh(): void {
    this.#display.invalidate({ lost: false });
    this.rearrange();
  }

  /** After a change to which panes there are, which may change Pi's room. */
  rearrange(): void {
    this.#surround = undefined;
    this.#desk?.arrange();
    if (this.isActive) this.conversation.redraw();
  }

  show(frame: Frame): void {
    this.#frame = { ...frame, ...this.size() };
    if (this.#frame.rows !== this.#surround?.conversation.height) this.#surround = undefined;
    const { theme } = this.conversation;
    if (theme.colors !== this.#colours) {
      this.#colours = theme.colors;
      this.#surround = undefined;
      this.#display.setPage(this.conversation.page());
      this.#desk?.restyle();
    }
    this.#paint();
  }

  /** Paints once the present work is done, however often it is asked for. */
  repaint(): void {
    this.#surround = undefined;
    if (this.#paintDue) return;
    this.#paintDue = true;
    process.nextTick(() => this.#paintDue && this.#paint());
  }

  hint(name: KeyName, text: string): Hint[] {
    return this.keymap
      .keysOf(name)
      .slice(0, 1)
      .map((key) => ({ key: keyLabel(key), text }));
  }

  input(data: string): void {
    const mouse = parseMouse(data);
    if (isReply(data)) this.conversation.input(data);
    else if (this.#held) this.#held.push(data);
    else if (this.#waiting.length) this.#waiting.push(() => this.input(data));
    else if (mouse) this.#mouse(mouse, data);
    else this.#key(data);
  }

  #key(data: string): void {
    const name = this.keymap.match(data);
    const command = name && SCREEN_COMMANDS.find(({ key }) => key === name);
    if (command) {
      if (!isKeyRelease(data)) this.#withDesk((desk) => command.run(desk, ''));
    } else if (!this.#desk?.key(data)) {
      if (data === '\r' && this.conversation.draftIsCommand()) this.#holdKeys();
      this.conversation.input(data);
    }
  }

  /** Pi runs a command a moment after its Enter, and the keys that follow are meant for whatever it opens. */
  #holdKeys(): void {
    const held: string[] = [];
    this.#held = held;
    setImmediate(() => {
      this.#held = undefined;
      for (const data of held) this.input(data);
    });
  }

  command(slashName: string, argument: string): boolean {
    if (!this.isActive) return false;
    const command = SCREEN_COMMANDS.find(({ slash }) => slash === slashName);
    const action = this.client.actions.find(({ slash }) => slash?.name === slashName);
    if (!command && !(action && opensOverlay(action, argument))) return false;
    this.#withDesk((desk) => (action ? desk.overlays.action(action, argument) : command?.run(desk, argument)));
    return true;
  }

  #withDesk(work: (desk: Desk) => void): void {
    if (this.#desk) {
      work(this.#desk);
      return;
    }
    this.#waiting.push(() => this.#desk && work(this.#desk));
    this.#loading ??= loadDesk(this)
      .then((desk) => {
        this.#desk = desk;
        desk.arrange();
      })
      .catch((error) => {
        this.#loading = undefined;
        this.conversation.warn(`The panes could not be loaded: ${messageOf(error)}`);
      })
      .finally(() => {
        for (const waiting of this.#waiting.splice(0)) waiting();
      });
  }

  #mouse(mouse: Mouse, data: string): void {
    const pane = this.layout.conversation;
    if (this.#draggingInPi && (mouse.kind === 'drag' || mouse.kind === 'release')) {
      // A selection that began in the conversation stays in it, wherever the pointer goes.
      this.#draggingInPi = mouse.kind === 'drag';
      this.conversation.input(movedTo(data, Math.min(mouse.x, pane.width - 1), Math.min(mouse.y, pane.height - 1)));
    } else if (!this.#desk?.mouse(mouse) && contains(pane, mouse.x, mouse.y)) {
      if (mouse.kind === 'press') this.#draggingInPi = true;
      this.conversation.input(data);
    }
  }

  #paint(): void {
    this.#paintDue = false;
    if (!this.isActive || !this.#frame) return;
    this.#surround ??= this.#surroundings();
    const { size, conversation, others, covered, hasKeyboard } = this.#surround;
    // Pi is about to draw for its new room, and the two must change in one frame.
    if (this.#frame.columns !== conversation.width || this.#frame.rows !== conversation.height) return;
    const layers = [{ ...conversation, lines: this.#frame.lines }, ...others];
    // A terminal draws images above all text, so they would cover an overlay.
    const pictures = covered ? [] : this.#frame.pictures;
    this.#display.show({ size, layers, cursor: hasKeyboard ? undefined : this.#frame.cursor }, pictures);
  }

  #surroundings(): Surroundings {
    const { conversation, status } = this.layout;
    const { panes = [], overlay, fade: faded } = this.#desk?.scene() ?? {};
    return {
      size: terminalSize(),
      conversation: { ...conversation, faded },
      others: [
        ...panes.map((layer) => ({ ...layer, faded })),
        ...(overlay ? [overlay] : []),
        ...(conversation.height <= status.y || overlay ? [{ ...status, lines: [this.#statusLine(status.width)] }] : []),
      ],
      covered: overlay !== undefined,
      hasKeyboard: this.#desk?.hasKeyboard ?? false,
    };
  }

  #statusLine(width: number): string {
    const { focus = 'Pi', notes = [], hints = this.#conversationHints() } = this.#desk?.status() ?? {};
    return statusLine({ focus, notes, hints }, width, this.conversation.theme);
  }

  #conversationHints(): Hint[] {
    const sidebar = this.layout.sidebar ? 'hide panes' : this.panes.visible ? '' : 'show panes';
    return [
      ...(this.#desk?.attention.isWaiting ? this.hint('inbox', 'inbox') : []),
      ...this.hint('palette', 'palette'),
      ...this.hint('help', 'help'),
      ...this.hint('next_pane', 'panes'),
      ...(sidebar ? this.hint('hide_panes', sidebar) : []),
    ];
  }
}
