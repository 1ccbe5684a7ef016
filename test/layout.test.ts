import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ROOT, scratch, writeFiles } from './support/home.ts';

test('the linter holds the direction of imports', (t) => {
  const forbidden = {
    'src/engine/a.ts': '../tools/index.ts',
    'src/engine/b.ts': 'react',
    'src/engine/c.ts': '@pi/main.js',
    'src/engine/pi/d.ts': '../../app/main.ts',
    'src/tools/e.ts': '../panes/pane.ts',
    'src/panes/f.ts': '../tools/index.ts',
    'src/panes/g.ts': '../app/main.ts',
    'src/app/h.ts': '@pi-tui/utils.js',
  };
  const allowed = {
    'src/app/i.ts': '../tools/index.ts',
    'src/panes/j.ts': '../engine/client.ts',
    'src/engine/pi/k.ts': '@pi/core/tools/bash.js',
  };
  const folder = scratch(t);
  cpSync(join(ROOT, 'biome.json'), join(folder, 'biome.json'));
  const sources = Object.entries({ ...forbidden, ...allowed }).map(([file, id]) => [
    file,
    `export { it } from '${id}';\n`,
  ]);
  writeFiles(folder, Object.fromEntries(sources));
  const args = ['lint', '--vcs-enabled=false', '--reporter=github', 'src'];
  const { stdout } = spawnSync(join(ROOT, 'node_modules/.bin/biome'), args, { cwd: folder, encoding: 'utf8' });
  const refused = Array.from(stdout.matchAll(/noRestrictedImports,file=\S*?(src\/[^,]+)/g), ([, file]) => file);
  assert.deepEqual(refused.sort(), Object.keys(forbidden).sort());
});
