import { MiB } from '../../text/units.ts';

export const LONGEST_COMMAND: number = MiB;
/** Levels of syntax, counted through substitutions, wrappers and inner shells. */
export const DEEPEST_NESTING = 200;
/** Words, once loops, braces and variables are unrolled. */
export const MOST_WORDS = 20_000;
export const MOST_EXPANDED_TEXT: number = 16 * MiB;
/** Folder entries that one pattern, or one search for files that would be lost, may look at. */
export const MOST_GLOB_ENTRIES = 20_000;
export const MOST_WALKED_ENTRIES = 200_000;
export const LONGEST_PATH = 1024;
export const GIT_TIMEOUT_MS = 5000;

/** Its message is the risk: what cannot be checked is asked about. */
export class CannotCheck extends Error {}

/** Returns a function that uses up an allowance, and throws when it is gone. */
export function allowance(most: number, risk: string): (amount?: number) => void {
  let left = most;
  return (amount = 1) => {
    left -= amount;
    if (left < 0) throw new CannotCheck(risk);
  };
}
