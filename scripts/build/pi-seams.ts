import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Plugin } from 'rolldown';
import type { Seam } from '../../src/engine/pi/seam.ts';
import { SEAMS } from '../../src/engine/pi/seams.ts';

const META_URL = 'import.meta.url';

export function applySeam(source: string, { file, edits = [], relies = [] }: Seam): string {
  const changed = (text: string, problem: string): Error =>
    new Error(`Pi has changed: ${file} ${problem} ${JSON.stringify(text)}. See src/engine/pi/seams.ts.`);
  for (const text of relies) if (!source.includes(text)) throw changed(text, 'no longer has');
  return edits.reduce((code, { find, replace }) => {
    const parts = code.split(find);
    if (parts.length !== 2) throw changed(find, `has ${parts.length - 1} places, not one, with`);
    return parts.join(replace);
  }, source);
}

/** Applies the seams to Pi's code as it is bundled. */
export function piSeams(root: string): Plugin {
  const packages = join(root, 'node_modules');
  const importOf = (name: string, module: string): string =>
    `import { ${name} } from ${JSON.stringify(join(root, 'src/engine/pi', module))};\n`;
  const applied = new Set<Seam>();
  return {
    name: 'pi-seams',
    load: {
      filter: { id: /node_modules\/(@earendil-works\/.*\.js|openai\/core\/.*\.mjs)$/ },
      handler(id) {
        let code = readFileSync(id, 'utf8');
        let imports = '';
        for (const seam of SEAMS.filter(({ file }) => join(packages, file) === id)) {
          code = applySeam(code, seam);
          for (const [name, module] of Object.entries(seam.imports ?? {})) imports += importOf(name, module);
          applied.add(seam);
        }
        if (code.includes(META_URL)) imports += importOf('PI_MODULE_URL', 'location.ts');
        return code.replaceAll(META_URL, 'PI_MODULE_URL').concat('\n', imports);
      },
    },
    buildEnd(error) {
      const missed = SEAMS.filter((seam) => !applied.has(seam)).map(({ file }) => file);
      if (missed.length && !error) this.error(`Pi has changed: nothing imports ${missed.join(', ')}.`);
    },
  };
}
