/** Rows `top` to `bottom` have moved up by `by`, or down if it is negative. */
export interface Scroll {
  top: number;
  bottom: number;
  by: number;
}

const FEWEST_MOVED = 3;

/** The shift that explains most of the change between two frames of a layer, if any does. */
export function findScroll(before: readonly string[], after: readonly string[]): Scroll | undefined {
  if (before.length !== after.length) return undefined;
  const changed: number[] = [];
  for (let row = 0; row < after.length; row++) if (after[row] !== before[row]) changed.push(row);
  if (changed.length < FEWEST_MOVED) return undefined;

  // Blank and other repeated rows say nothing of where they came from.
  const rowOf = new Map<string, number>();
  for (const [row, line] of before.entries()) rowOf.set(line, rowOf.has(line) ? -1 : row);
  const votes = new Map<number, number>();
  let [by, most] = [0, FEWEST_MOVED - 1];
  for (const row of changed) {
    const from = rowOf.get(after[row] as string) ?? -1;
    if (from < 0) continue;
    const count = (votes.get(from - row) ?? 0) + 1;
    votes.set(from - row, count);
    if (count > most) [by, most] = [from - row, count];
  }
  if (by === 0) return undefined;
  const moved = changed.filter((row) => after[row] === before[row + by]);
  const [first = 0, last = 0] = [moved[0], moved.at(-1)];
  return { top: Math.min(first, first + by), bottom: Math.max(last, last + by), by };
}
