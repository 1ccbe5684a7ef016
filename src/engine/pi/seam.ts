/**
 * A change that the build makes to Pi's code, or private members that this folder uses.
 * The build fails if a `find` does not occur exactly once, or a `relies` does not occur at all.
 */
export interface Seam {
  reason: string;
  /** The title of the test that fails if the seam stops working. */
  test: string;
  /** Under `node_modules/`. */
  file: string;
  /** Names to import into the file, each from a module of this folder. */
  imports?: Record<string, string>;
  edits?: { find: string; replace: string }[];
  relies?: string[];
}

export const AGENT = '@earendil-works/pi-coding-agent/dist';
export const TUI = '@earendil-works/pi-tui/dist';
