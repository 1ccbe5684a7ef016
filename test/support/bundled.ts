import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'rolldown';
import { piSeams } from '../../scripts/build/pi-seams.ts';
import { ROOT } from './home.ts';

/** Imports source that reaches into Pi, which only resolves, and only has its seams, through the bundler. */
export async function bundled(...modules) {
  const cache = join(ROOT, 'node_modules', '.cache');
  mkdirSync(cache, { recursive: true });
  const folder = mkdtempSync(join(cache, 'bundled-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  const code = modules
    .map((module) => `export * from '${module.startsWith('src/') ? join(ROOT, module) : module}';`)
    .join('\n');
  const entry = join(ROOT, 'src', 'entry.js');
  await build({
    cwd: ROOT,
    input: entry,
    platform: 'node',
    logLevel: 'silent',
    tsconfig: join(ROOT, 'tsconfig.json'),
    external: ['better-sqlite3', '@silvia-odwyer/photon-node'],
    plugins: [
      { name: 'entry', resolveId: (id) => (id === entry ? id : null), load: (id) => (id === entry ? code : null) },
      { ...piSeams(ROOT), buildEnd: undefined },
    ],
    output: { dir: folder, entryFileNames: 'entry.mjs', chunkFileNames: '[name]-[hash].mjs' },
  });
  return import(join(folder, 'entry.mjs'));
}
