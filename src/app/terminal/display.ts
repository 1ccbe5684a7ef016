import type { Picture, Size } from '../../engine/pi/host.ts';
import { colourDepth } from '../../engine/pi/safe-line.ts';
import { Compositor, type Scene } from './compositor/compositor.ts';
import type { Palette } from './compositor/pen.ts';
import { Pictures } from './compositor/pictures.ts';
import { draw } from './stray-output.ts';

const BEGIN_UPDATE = '\x1b[?2026h';
const END_UPDATE = '\x1b[?2026l';

export const terminalSize = (): Size => ({ columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 });

/** The terminal's screen, while the cockpit owns it. */
export class Display {
  readonly #compositor = new Compositor({ depth: 'none' });
  readonly #pictures = new Pictures();
  #palette = '';

  /** The screen may show anything now. With `lost`, the terminal has dropped its images too. */
  invalidate({ lost }: { lost: boolean }): void {
    this.#compositor.invalidate();
    this.#pictures.invalidate({ lost });
  }

  setPage(page: Palette['page']): void {
    const palette: Palette = { depth: colourDepth(), page };
    if (JSON.stringify(palette) === this.#palette) return;
    this.#palette = JSON.stringify(palette);
    this.#compositor.invalidate(palette);
    this.#pictures.invalidate({ lost: false });
  }

  show(scene: Scene, pictures: Picture[]): void {
    const bytes = this.#compositor.paint({ ...scene, still: pictures.length > 0 }) + this.#pictures.update(pictures);
    if (bytes) draw(BEGIN_UPDATE + bytes + END_UPDATE);
  }
}
