import { closeSync, openSync, readSync } from 'node:fs';
import { attempt } from '../../errors.ts';
import { entryAt } from './glob.ts';
import { names } from './table.ts';

/** Folders that tools make, whatever the project. */
export const GENERATED: Set<string> = names(`
  node_modules bower_components jspm_packages .pnpm-store .next .nuxt .output .svelte-kit .astro .angular .turbo .vite
  .parcel-cache .docusaurus .expo .nx .swc .nyc_output .sass-cache __pycache__ .venv venv .tox .nox .eggs .pytest_cache
  .mypy_cache .ruff_cache .hypothesis .ipynb_checkpoints htmlcov .gradle .dart_tool .stack-work dist-newstyle
  .zig-cache zig-cache zig-out DerivedData Pods CMakeFiles elm-stuff .terraform .jekyll-cache`);

/** Names that mean build output, dependencies or scratch once a project ignores them. */
const OUTPUT = names(`
  dist build _build .build out output target bin obj lib libs es esm cjs gen generated __generated__ vendor deps env
  virtualenv .bundle .yarn cache caches .cache tmp temp .tmp .temp log logs coverage .coverage cover reports
  test-results test-output playwright-report blob-report storybook-static site _site public release Release Debug pkg
  classes .serverless .vercel .netlify .DS_Store Thumbs.db nohup.out a.out core tags CMakeCache.txt compile_commands.json
  package-lock.json yarn.lock pnpm-lock.yaml next-env.d.ts lcov.info junit.xml`);

const OUTPUT_PATTERN =
  /^(dist|build|out|target|coverage|cmake-build|bazel|\.?venv|\.coverage)[-_.]|[-_.](cache|build|dist)$|^\.\w+cache$|\.(log(\.\d+)?|tmp|temp|pid|lock|py[cod]|egg-info|egg|whl|o|a|d|so|lo|la|obj|dll|dylib|exe|pdb|out|class|jar|war|beam|hi|rlib|wasm|node|map|tsbuildinfo|tgz|gc(da|no|ov)|prof|profraw|cpuprofile|lcov|test|aux|toc|sw[op]|orig|rej|min\.(js|css)|d\.ts)$|~$/;

/** Such as `.env.test`, whose ending would pass for output. */
const SETTINGS = /^\.env\.(?!tmp$)/;

/** Whether an ignored path can be made again. `parts` is its names, from the first that is ignored. */
export const isRebuildable = (parts: string[]): boolean =>
  parts.some((name) => GENERATED.has(name) || OUTPUT.has(name) || (OUTPUT_PATTERN.test(name) && !SETTINGS.test(name)));

/** How ELF and Mach-O programs start. */
const PROGRAM_STARTS = names('7f454c46 cffaedfe cafebabe');

/** Whether a file is a compiler's work: a program, or a script or style sheet beside its source. */
export function isCompiled(path: string, mode: number): boolean {
  const stem = path.replace(/\.(js|css)$/, '');
  if (stem !== path) return ['ts', 'tsx', 'scss', 'less'].some((ending) => entryAt(`${stem}.${ending}`));
  const file = mode & 0o100 ? attempt(() => openSync(path, 'r')) : undefined;
  if (file === undefined) return false;
  const start = Buffer.alloc(4);
  attempt(() => readSync(file, start));
  closeSync(file);
  return PROGRAM_STARTS.has(start.toString('hex'));
}
