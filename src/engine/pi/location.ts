import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { BUILD_DIR } from '../paths.ts';

const CHUNKS = 'node_modules/@earendil-works/pi-coding-agent/dist/bundle/chunks';

function findFrom(folder: string): string {
  if (existsSync(join(folder, CHUNKS))) return realpathSync(join(folder, CHUNKS));
  if (folder === dirname(folder)) throw new Error("Pi's package is missing. Install custom-pi again.");
  return findFrom(dirname(folder));
}

/**
 * What `import.meta.url` is in Pi's code: a place in the installed package's own bundle. From there
 * Pi finds its docs, themes, workers and native parts, with no variable that a child `pi` would inherit.
 */
export const PI_MODULE_URL: string = pathToFileURL(join(findFrom(BUILD_DIR), 'custom-pi.js')).href;
