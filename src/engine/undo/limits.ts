import { MiB } from '../text/units.ts';

/** A larger file is not copied, so undo cannot bring it back. */
export const LARGEST_FILE: number = 10 * MiB;
export const MOST_FILES = 100_000;
/** Of files that git does not hold already, in one look at a project. */
export const MOST_COPIED: number = 512 * MiB;
/** Left out even where no `.gitignore` says so. */
export const NEVER_COVERED: readonly string[] = ['node_modules', '.venv', '__pycache__'];
