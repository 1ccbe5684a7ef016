import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build, type InputOptions, type OutputChunk } from 'rolldown';
import { asFunctions } from './as-functions.ts';
import { piSeams } from './pi-seams.ts';
import { standIns } from './stand-ins.ts';

const ROOT = join(import.meta.dirname, '..', '..');
const DIST = join(ROOT, 'dist');
/** Built aside and moved into place, so that a failed build leaves the last one working. */
const DRAFT = `${DIST}.${process.pid}`;

const common = {
  cwd: ROOT,
  platform: 'node',
  external: ['@anthropic-ai/sandbox-runtime', 'better-sqlite3', 'pg-native', '@silvia-odwyer/photon-node'],
  checks: { pluginTimings: false },
  onLog(level, log, report) {
    // Warnings about a dependency's style are not ours to mend; one of our own fails the build.
    if (level === 'warn' && !log.id?.includes('node_modules') && !log.message.includes('node_modules'))
      report('error', log);
  },
} satisfies InputOptions;

const minify = process.env.CUSTOM_PI_READABLE_BUILD
  ? { compress: false, mangle: false }
  : { mangle: { keepNames: true } };

/** The chunks that a chunk needs, each after its own imports. */
function loadOrder(chunks: OutputChunk[], chunk: OutputChunk | undefined, seen = new Set<string>()): string[] {
  if (!chunk || seen.has(chunk.fileName)) return [];
  seen.add(chunk.fileName);
  const imports = chunk.imports.map((name) => chunks.find(({ fileName }) => fileName === name));
  return [...imports.flatMap((imported) => loadOrder(chunks, imported, seen)), chunk.fileName];
}

async function buildProgram(): Promise<{ main: string[]; session: string[] }> {
  const { output } = await build({
    ...common,
    input: { main: 'src/app/main.ts' },
    plugins: [piSeams(ROOT), standIns(ROOT), asFunctions()],
    transform: { define: { PI_BUNDLED_NODE: 'true', 'process.env.NODE_ENV': '"production"' } },
    output: {
      dir: DRAFT,
      format: 'cjs',
      entryFileNames: '[name]-[hash].chunk',
      chunkFileNames: '[name]-[hash].chunk',
      comments: { legal: true },
      minify: { ...minify, codegen: { asciiOnly: true, removeWhitespace: !process.env.CUSTOM_PI_READABLE_BUILD } },
    },
  });
  const chunks = output.filter((file) => file.type === 'chunk');
  const orderFor = (entry: string): string[] =>
    loadOrder(
      chunks,
      chunks.find(({ facadeModuleId }) => facadeModuleId === join(ROOT, entry)),
    );
  return { main: orderFor('src/app/main.ts'), session: orderFor('src/app/session.ts') };
}

async function buildAlone(input: string, file: string, define: Record<string, string> = {}): Promise<void> {
  await build({
    ...common,
    input,
    transform: { define },
    output: { file: join(DRAFT, file), format: file.endsWith('.mjs') ? 'esm' : 'cjs', comments: false },
  });
}

try {
  const chunks = await buildProgram();
  await buildAlone('src/app/launch.ts', 'launch.cjs', { CHUNKS: JSON.stringify(chunks) });
  await buildAlone('src/engine/worker.ts', 'worker.cjs');
  await buildAlone('src/engine/sandbox/keeper.ts', 'sandbox-keeper.mjs');
  rmSync(DIST, { recursive: true, force: true });
  renameSync(DRAFT, DIST);
} finally {
  rmSync(DRAFT, { recursive: true, force: true });
}
