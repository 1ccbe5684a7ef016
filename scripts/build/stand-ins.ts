import { join } from 'node:path';
import type { Plugin } from 'rolldown';

/** Modules of the panes' libraries that are swapped for ours. Each of ours says why. */
const STAND_INS: { id: string; importer: RegExp; module: string }[] = [
  { id: 'yoga-layout', importer: /\/ink\//, module: 'src/app/terminal/ink/yoga.ts' },
  { id: './output.js', importer: /\/ink\/build\/renderer\.js$/, module: 'src/app/terminal/ink/output.ts' },
  { id: 'string-width', importer: /node_modules/, module: 'src/app/terminal/ink/string-width.ts' },
  { id: 'blessed', importer: /\/blessed-contrib\//, module: 'src/panes/kit/blessed.ts' },
];

/** What keeps a library from being bundled as CommonJS. */
const REWRITES: { file: RegExp; find: string; replace: string }[] = [
  // Ink's link to React's developer tools, which has top-level awaits.
  { file: /\/ink\/build\/reconciler\.js$/, find: "await import('./devtools.js');", replace: '' },
  { file: /\/ink\/build\/reconciler\.js$/, find: 'await loadPackageJson()', replace: '{}' },
  { file: /\/ink\/build\/reconciler\.js$/, find: "process.env['DEV'] === 'true'", replace: 'false' },
  // Octal escapes, which strict mode forbids.
  { file: /\/drawille(-canvas)?-blessed-contrib\/index\.js$/, find: '\\033', replace: '\\x1b' },
];

export function standIns(root: string): Plugin {
  const unused = new Set(STAND_INS);
  return {
    name: 'stand-ins',
    resolveId: {
      filter: { id: /^(yoga-layout|\.\/output\.js|string-width|blessed|lodash)$/ },
      handler(id, importer = '') {
        // The line chart takes only `max` from all of lodash.
        if (id === 'lodash' && importer.includes('/blessed-contrib/')) return '\0lodash';
        const standIn = STAND_INS.find((one) => one.id === id && one.importer.test(importer));
        if (standIn) unused.delete(standIn);
        return standIn && join(root, standIn.module);
      },
    },
    load: { filter: { id: /^\0lodash$/ }, handler: () => 'export const max = (values) => Math.max(...values);' },
    transform: {
      filter: { id: REWRITES.map(({ file }) => file) },
      handler: (source, id) =>
        REWRITES.reduce(
          (code, { file, find, replace }) => (file.test(id) ? code.replaceAll(find, replace) : code),
          source,
        ),
    },
    buildEnd(error) {
      if (unused.size && !error) this.error(`Nothing imports ${[...unused].map(({ id }) => id).join(', ')} any more.`);
    },
  };
}
