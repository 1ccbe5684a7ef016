import type { Theme } from '@earendil-works/pi-coding-agent';
import { spelledOut } from '../../engine/text/escapes.ts';

const ROLES = { '+': 'toolDiffAdded', '-': 'toolDiffRemoved', '@': 'dim', '\\': 'dim' } as const;

/** A unified diff in the theme's colours. A carriage return at a line's end is left out, as an editor would. */
export function diffLines(diff: string, theme: Theme): string[] {
  return diff
    .split(/\r?\n/)
    .map((line) => theme.fg(ROLES[line.charAt(0) as '+'] ?? 'toolDiffContext', spelledOut(line)));
}
