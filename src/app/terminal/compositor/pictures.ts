import { deleteKittyImage } from '@earendil-works/pi-tui';
import type { Picture } from '../../../engine/pi/host.ts';

const DELETE_PLACEMENTS = '\x1b_Ga=d,d=a,q=2\x1b\\';

const keyOf = ({ row, column, id, version, place }: Picture): string => `${row},${column},${id},${version},${place}`;

/** Keeps the terminal's inline images in step with the conversation, sending each only once while it is in view. */
export class Pictures {
  #shown: Picture[] = [];
  #stale = false;

  /** With `lost`, the terminal no longer has the images at all. */
  invalidate({ lost }: { lost: boolean }): void {
    if (lost) this.#shown = [];
    this.#stale = true;
  }

  /** The bytes to write after the text. They leave the cursor where it was. */
  update(pictures: Picture[]): string {
    const [before, stale] = [this.#shown, this.#stale];
    [this.#shown, this.#stale] = [pictures, false];
    if (before.length + pictures.length === 0) return '';
    if (!stale && before.map(keyOf).join() === pictures.map(keyOf).join()) return '';
    const among = (others: Picture[], { id, version }: Picture): boolean =>
      others.some((other) => other.id === id && other.version === version);
    const deletions = before.filter((old) => !among(pictures, old)).map(({ id }) => deleteKittyImage(id));
    const placements = pictures.map(
      (picture) =>
        `\x1b[${picture.row + 1};${picture.column + 1}H${among(before, picture) ? picture.place : picture.transmit}`,
    );
    return `\x1b7${DELETE_PLACEMENTS}${deletions.join('')}${placements.join('')}\x1b8`;
  }
}
