import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { Listing } from '../../../src/engine/undo/listing.ts';
import { SEEDED } from '../../support/generators.ts';
import { scratch, writeFiles } from '../../support/home.ts';

const folder = fc.array(fc.constantFrom('src/', 'build/', 'a b/'), { maxLength: 3 }).map((parts) => parts.join(''));
const file = fc.tuple(folder, fc.constantFrom('x.log', 'y.txt', '.env', '#z', 'été.LOG'), fc.constant('text'));
const PATTERNS = [
  '*.log',
  '!x.log',
  'build/',
  '!build/',
  '/src',
  'src/*',
  '**/build/y.*',
  'src/**',
  '!*.txt',
  '.*',
  '\\#z',
  '#z',
  'a\\ b',
  '[xy].???',
  '[!x].*',
  '*',
  '!*/',
  'y.txt  ',
  'src/**/x.log',
];
const rules = fc.tuple(
  folder,
  fc.constant('.gitignore'),
  fc
    .tuple(
      fc.constantFrom('', '\ufeff'),
      fc.array(fc.constantFrom(...PATTERNS), { maxLength: 4 }),
      fc.constantFrom('\n', '\r\n'),
    )
    .map(([mark, lines, end]) => mark + lines.join(end) + end),
);

test('as files and rules change, the listing is what git would list', async (t) => {
  const root = scratch(t);
  const git = (...args) => execFileSync('git', args, { cwd: root, encoding: 'utf8' });
  git('init', '--quiet');
  await fc.assert(
    fc.property(fc.array(fc.array(fc.oneof(file, file, rules)), { minLength: 1, maxLength: 3 }), (rounds) => {
      for (const name of readdirSync(root)) if (name !== '.git') rmSync(join(root, name), { recursive: true });
      const listing = new Listing(root, '');
      for (const writes of rounds) {
        writeFiles(root, Object.fromEntries(writes.map(([inside, name, text]) => [inside + name, text])));
        const expected = git('ls-files', '-oz', '--exclude-standard').split('\0').slice(0, -1);
        const listed = listing.files(Date.now()).map((path) => path.slice(root.length + 1));
        assert.deepEqual(listed.sort(), expected.sort());
      }
    }),
    SEEDED,
  );
});
