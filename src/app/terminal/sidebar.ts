import type { Stop } from '../../engine/feeds/feed.ts';
import { PANE_NAMES, type PaneName } from '../../engine/settings/schema.ts';
import { docked, PANES } from '../../panes/panes.tsx';
import type { Cockpit } from './cockpit.ts';
import type { Surface } from './ink/surface.tsx';
import { contains, shareRows } from './layout.ts';

/** A pane is glanced at, not read, so a chatty process need not redraw it ten times a second. */
const PACE_MS = 250;

interface Slot {
  data?: unknown;
  /** What the surface last drew, so that it draws again only for a change. */
  drawn?: unknown[];
  surface?: Surface;
  unsubscribe?: Stop;
}

/** The column of panes. Each follows its feed while it is on screen or folded, and costs nothing when hidden. */
export class Sidebar {
  readonly #cockpit: Cockpit;
  readonly #newSurface: () => Surface;
  readonly #slots = new Map<PaneName, Slot>();
  #focus: PaneName | undefined;

  constructor(cockpit: Cockpit, newSurface: () => Surface) {
    this.#cockpit = cockpit;
    this.#newSurface = newSurface;
  }

  get surfaces(): Surface[] {
    return [...this.#slots.values()].flatMap(({ surface }) => surface ?? []);
  }

  surfaceOf(name: PaneName): Surface | undefined {
    return this.#slots.get(name)?.surface;
  }

  paneAt(x: number, y: number): PaneName | undefined {
    return [...this.#slots].find(([, { surface }]) => surface && contains(surface.layer, x, y))?.[0];
  }

  /** What the folded panes have to say in the status line. */
  summaries(): string[] {
    const { theme } = this.#cockpit.conversation;
    return [...this.#slots].flatMap(([name, { surface, data }]) =>
      surface ? [] : (PANES[name].summary?.(data, theme) ?? []),
    );
  }

  arrange(focus: PaneName | undefined): void {
    const { panes, isActive } = this.#cockpit;
    this.#focus = focus;
    for (const name of PANE_NAMES) {
      const wanted = isActive && panes.visible && panes.names.includes(name);
      const slot = this.#slots.get(name);
      if (wanted && !slot) this.#add(name);
      if (wanted || !slot) continue;
      slot.unsubscribe?.();
      slot.surface?.dispose();
      this.#slots.delete(name);
    }
    this.#draw();
  }

  #add(name: PaneName): void {
    const slot: Slot = {};
    const { feed } = PANES[name];
    const onData = (data: unknown): void => {
      slot.data = data;
      if (this.#slots.has(name)) this.#draw();
    };
    if (feed) slot.unsubscribe = this.#cockpit.client.feed(feed).subscribe(onData, PACE_MS);
    this.#slots.set(name, slot);
  }

  #draw(): void {
    const { sidebar } = this.#cockpit.layout;
    const names = this.#cockpit.panes.names.filter((name) => this.#slots.has(name));
    const demands = names.map((name) => PANES[name].demand(this.#slots.get(name)?.data));
    const heights = shareRows(sidebar?.height ?? 0, demands);
    let y = 0;
    for (const [index, name] of names.entries()) {
      const [slot = {}, height = 0, focused] = [this.#slots.get(name), heights[index], name === this.#focus];
      const key = this.#cockpit.hint(name, '')[0]?.key ?? '';
      const state = [slot.data, y, sidebar?.x, sidebar?.width, height, focused, key];
      if (!sidebar || height === 0) {
        slot.surface?.dispose();
        [slot.surface, slot.drawn] = [undefined, undefined];
      } else if (state.some((part, at) => part !== slot.drawn?.[at])) {
        slot.surface ??= this.#newSurface();
        slot.surface.show(docked(name, slot.data, { key, first: y === 0 }), { ...sidebar, y, height }, focused);
        slot.drawn = state;
      }
      y += height;
    }
    this.#cockpit.repaint();
  }
}
