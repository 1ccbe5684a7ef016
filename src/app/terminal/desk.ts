import { decodePrintableKey, isKeyRelease, type KeyId, matchesKey } from '@earendil-works/pi-tui';
import { PANE_NAMES, type PaneName } from '../../engine/settings/schema.ts';
import { oneLine, plainText } from '../../engine/text/escapes.ts';
import type { Hint } from '../../panes/kit/keys.ts';
import type { Overlay, Screen } from '../../panes/kit/surface.ts';
import { PANES, zoomed } from '../../panes/panes.tsx';
import { Attention } from './attention.ts';
import type { Cockpit } from './cockpit.ts';
import type { Layer } from './compositor/compositor.ts';
import { Surface } from './ink/surface.tsx';
import type { Mouse } from './input.ts';
import { centred, contains } from './layout.ts';
import { Overlays } from './overlays.ts';
import { Sidebar } from './sidebar.ts';
import type { Status } from './status-line.ts';

const MESSAGE_MS = 4000;
const MOVEMENT: KeyId[] = ['up', 'down', 'left', 'right', 'pageUp', 'pageDown', 'home', 'end'];

/** Everything on screen that is not Pi: the panes, the overlay above them, and which of them has the keyboard. */
export class Desk implements Screen {
  readonly overlays: Overlays;
  readonly attention: Attention;
  readonly #cockpit: Cockpit;
  readonly #sidebar: Sidebar;
  #overlay: { spec: Overlay; surface: Surface; pane?: PaneName } | undefined;
  #focus: PaneName | undefined;
  #message: { text: string; timer: NodeJS.Timeout } | undefined;

  constructor(cockpit: Cockpit) {
    this.#cockpit = cockpit;
    this.#sidebar = new Sidebar(cockpit, () => this.#newSurface());
    this.overlays = new Overlays(cockpit, this);
    this.attention = new Attention(cockpit.client, () => cockpit.repaint());
  }

  get hasKeyboard(): boolean {
    return this.#overlay !== undefined || this.#focus !== undefined;
  }

  /** Brings every surface in line with the terminal's size, the focus and which panes are wanted. */
  arrange(): void {
    const { layout, panes } = this.#cockpit;
    if (this.#focus && !(layout.sidebar && panes.names.includes(this.#focus))) this.#focus = undefined;
    this.#sidebar.arrange(this.#overlay ? undefined : this.#focus);
    if (this.#overlay) {
      const { spec, surface } = this.#overlay;
      surface.show(spec.view, spec.size ? centred(layout.body, spec.size) : layout.body, true);
    }
    this.#cockpit.repaint();
  }

  restyle(): void {
    for (const surface of [...this.#sidebar.surfaces, this.#overlay?.surface]) surface?.restyle();
  }

  scene(): { panes: Layer[]; overlay?: Layer; fade: boolean } {
    const panes = this.#sidebar.surfaces.map(({ layer }) => layer);
    const { spec, surface } = this.#overlay ?? {};
    return { panes, overlay: surface?.layer, fade: spec?.size !== undefined && !spec.clear };
  }

  status(): Partial<Status> {
    const cockpit = this.#cockpit;
    const standing = this.attention.notes(
      cockpit.conversation.theme,
      this.hasKeyboard ? undefined : this.#sidebar.summaries(),
    );
    const passing = this.#message?.text;
    const notes = passing ? [passing] : standing;
    if (this.#overlay) {
      const { spec, surface, pane } = this.#overlay;
      const own = surface.keys.hints;
      const close: Hint[] = own.some(({ key }) => key === 'Esc') ? [] : [{ key: 'Esc', text: 'close' }];
      const hints = [...close, ...own, ...(pane ? cockpit.hint('next_pane', 'next pane') : [])];
      return {
        focus: spec.name,
        notes,
        hints: hints.sort((a, b) => Number(b.key === 'Esc') - Number(a.key === 'Esc')),
      };
    }
    if (!this.#focus) return { notes };
    const hints = [
      { key: 'Esc', text: 'back to Pi' },
      ...(this.#sidebar.surfaceOf(this.#focus)?.keys.hints ?? []),
      ...cockpit.hint('zoom', 'zoom'),
      ...cockpit.hint('hide_panes', 'hide'),
      ...cockpit.hint('next_pane', 'next pane'),
    ];
    return { focus: PANES[this.#focus].title, notes, hints };
  }

  open(spec: Overlay, pane?: PaneName): void {
    this.#dropOverlay();
    // An old message would crowd out the new overlay's hints.
    this.#message = undefined;
    this.#overlay = { spec, surface: this.#newSurface(), pane };
    this.arrange();
  }

  close(): void {
    this.#dropOverlay();
    this.arrange();
  }

  notify(text: string): void {
    clearTimeout(this.#message?.timer);
    const timer = setTimeout(() => {
      this.#message = undefined;
      this.#cockpit.repaint();
    }, MESSAGE_MS).unref();
    this.#message = { text: this.#cockpit.conversation.theme.fg('warning', oneLine(text)), timer };
    this.#cockpit.repaint();
  }

  report(text: string): void {
    this.#cockpit.conversation.inform(plainText(text));
  }

  /** Shows the pane if it was hidden. Where there is no room for panes, it opens as an overlay. */
  focusOn(name: PaneName | undefined): void {
    const { panes } = this.#cockpit;
    this.#dropOverlay();
    if (name) {
      panes.visible = true;
      const place = panes.names.findIndex((other) => PANE_NAMES.indexOf(other) > PANE_NAMES.indexOf(name));
      if (!panes.names.includes(name)) panes.names.splice(place < 0 ? panes.names.length : place, 0, name);
    }
    this.#focus = name;
    if (name && !this.#cockpit.layout.sidebar) this.open(zoomed(name), name);
    this.#cockpit.rearrange();
  }

  focusByName(typed: string): void {
    const name = PANE_NAMES.find((known) => known.startsWith(typed.toLowerCase()));
    if (name) this.focusOn(name);
    else this.notify(`No pane is named "${typed}". The panes: ${PANE_NAMES.join(', ')}.`);
  }

  focusNext(): void {
    const { names } = this.#cockpit.panes;
    const order = names.length ? names : PANE_NAMES;
    const current = this.#overlay?.pane ?? this.#focus;
    this.focusOn(order[current ? order.indexOf(current) + 1 : 0]);
  }

  /** Zooming the conversation is hiding the panes. */
  zoom(): void {
    if (this.#overlay) this.close();
    else if (this.#focus) this.open(zoomed(this.#focus), this.#focus);
    else this.#toggleSidebar();
  }

  /** The focused pane if there is one, and otherwise all. */
  hide(): void {
    if (this.#focus && !this.#overlay) this.#hideFocused();
    else this.#toggleSidebar();
  }

  #toggleSidebar(): void {
    const { panes } = this.#cockpit;
    panes.visible = !panes.visible || panes.names.length === 0;
    if (panes.names.length === 0) panes.names = [...PANE_NAMES];
    this.#cockpit.rearrange();
  }

  /** False if the key is Pi's. */
  key(data: string): boolean {
    const surface = this.#overlay?.surface ?? (this.#focus && this.#sidebar.surfaceOf(this.#focus));
    if (!surface || this.#cockpit.conversation.isSuspendKey(data)) return false;
    if (isKeyRelease(data)) return true;
    const is = (key: KeyId): boolean => matchesKey(data, key);
    const leaves = is('escape') || is('ctrl+c');
    const typed = decodePrintableKey(data) ?? data;
    if (this.#overlay) {
      if (!surface.press(data) && (leaves || typed === 'q')) this.close();
      return true;
    }
    // Beside the conversation a pane gets no letters: somebody who starts typing means it for Pi.
    if (/^\p{Cc}/u.test(typed) && surface.press(data)) return true;
    if (is('enter')) this.zoom();
    else if (is('tab')) this.focusNext();
    else if (!MOVEMENT.some(is)) {
      this.focusOn(undefined);
      return leaves;
    }
    return true;
  }

  /** False if the event is Pi's. */
  mouse(mouse: Mouse): boolean {
    const pressed = mouse.kind === 'press';
    if (this.#overlay) {
      const { surface } = this.#overlay;
      if (contains(surface.layer, mouse.x, mouse.y)) surface.point(mouse);
      else if (pressed) this.close();
      return true;
    }
    const name = this.#sidebar.paneAt(mouse.x, mouse.y);
    const wasFocused = name === this.#focus;
    if (pressed && !wasFocused) this.focusOn(name);
    if (name) this.#sidebar.surfaceOf(name)?.point(mouse, wasFocused);
    return name !== undefined;
  }

  #hideFocused(): void {
    const { panes } = this.#cockpit;
    const [key] = this.#focus ? this.#cockpit.hint(this.#focus, '') : [];
    this.notify(`${key?.key ?? `/panes ${this.#focus}`} brings it back.`);
    panes.names = panes.names.filter((name) => name !== this.#focus);
    this.#cockpit.rearrange();
  }

  #dropOverlay(): void {
    const closing = this.#overlay;
    this.#overlay = undefined;
    closing?.surface.dispose();
    closing?.spec.onClose?.();
  }

  #newSurface(): Surface {
    const { client, conversation } = this.#cockpit;
    return new Surface({ client, theme: conversation.theme, screen: this }, () => this.#cockpit.repaint());
  }
}
