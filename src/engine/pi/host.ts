import type { Theme } from '@earendil-works/pi-coding-agent';
import type { Engine } from '../engine.ts';

export interface Size {
  columns: number;
  rows: number;
}

/** An inline image, for a terminal with Kitty's graphics protocol. */
export interface Picture {
  row: number;
  column: number;
  id: number;
  /** Changes when the same id holds another image. */
  version: number;
  /** Sends the image and shows it. */
  transmit: string;
  /** Shows the image once it has been sent. */
  place: string;
}

export interface Frame {
  lines: readonly string[];
  cursor?: { row: number; column: number; visible: boolean };
  pictures: Picture[];
}

export interface PiCommand {
  /** Without the slash. */
  name: string;
  description: string;
  source: 'Pi' | 'extension' | 'skill' | 'prompt';
  keys: string[];
  /** Whether it is put in the editor, to be completed, rather than run. */
  needsText: boolean;
}

/** Pi's interface, as the cockpit around it sees it. */
export interface Conversation {
  readonly theme: Theme;
  /** The colours behind and in front of everything, for a theme that has its own. */
  page(): { fg: string; bg: string } | undefined;
  themeNames(): string[];
  /** Shows a theme without keeping it; with no name, the chosen one again. */
  previewTheme(name?: string): void;
  chooseTheme(name: string): void;
  commands(): PiCommand[];
  /** Whether Pi, or an extension, has a use for the key. */
  bindsKey(key: string): boolean;
  isSuspendKey(data: string): boolean;
  /** Passes on a key, a mouse event or a terminal's reply. */
  input(data: string): void;
  /** Runs a prompt or command as if typed, leaving the draft as it is. */
  submit(text: string): void;
  prependToDraft(text: string): void;
  /** Whether a selector, or an extension's dialog, has the keyboard in the editor's place. */
  hasDialog(): boolean;
  draftIsCommand(): boolean;
  warn(message: string): void;
  inform(message: string): void;
  redraw(): void;
}

/** What Pi's interface needs of the cockpit around it. */
export interface Stage {
  attach(conversation: Conversation): void;
  /** Settings, keys or extensions have been loaded, or loaded again. Gives what is wrong with them. */
  configure(): string[];
  /** Pi has finished starting. */
  ready(): void;
  /** Pi has switched to the alternate screen, and the cockpit may paint until `leave`. */
  enter(): void;
  leave(): void;
  /** The room that Pi has, between `enter` and `leave`. */
  size(): Size;
  /** The screen may show anything now, as after a resize. */
  paintAfresh(): void;
  show(frame: Frame): void;
  input(data: string): void;
  /** Takes over a slash command of the product. False if it has nothing better than to run the action. */
  command(slashName: string, argument: string): boolean;
  readonly slashCommands: readonly { name: string; description: string }[];
}

/** The prompt that is on screen while Pi loads. */
export interface EarlyScreen {
  readonly isShown: boolean;
  /** Gives the terminal back as it was found. What was typed is kept. */
  release(): void;
  /** Stops, leaving the terminal as it is for the cockpit to go on with. */
  handOver(): void;
  /** The bytes that were typed, once. */
  takeTyped(): string;
}

export interface Host {
  engine: Engine;
  stage?: Stage;
  early?: EarlyScreen;
}

let current: Host | undefined;

/** Pi's `main` builds its own parts and passes them nothing of ours, so they find their host here. */
export function host(): Host {
  if (!current) throw new Error('Pi was started without a host.');
  return current;
}

export function setHost(next: Host): void {
  current = next;
}
