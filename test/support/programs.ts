import { spawnSync } from 'node:child_process';

/** Options for a test that needs a program. `npm test` tries to install it; in CI its absence is a failure. */
export function needs(program) {
  if (spawnSync('sh', ['-c', `command -v ${program}`]).status === 0 || process.env.CI) return {};
  return { skip: `SKIPPED: ${program} is not installed` };
}
