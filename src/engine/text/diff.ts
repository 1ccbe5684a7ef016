import { structuredPatch } from 'diff';

const PATIENCE_MS = 500;

/** The hunks of a unified diff. Texts that differ too much to compare in time are shown as wholly replaced. */
export function unifiedDiff(before: string, after: string): string {
  const patch = structuredPatch('', '', before, after, '', '', { context: 3, timeout: PATIENCE_MS });
  if (!patch) return `@@ replaced @@\n${before.replace(/^/gm, '-')}\n${after.replace(/^/gm, '+')}`;
  return patch.hunks
    .flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
      ...lines,
    ])
    .join('\n');
}
