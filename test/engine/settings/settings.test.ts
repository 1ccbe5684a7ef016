import assert from 'node:assert/strict';
import { lstatSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { bundled } from '../../support/bundled.ts';
import { SEEDED } from '../../support/generators.ts';
import { scratch, writeFiles } from '../../support/home.ts';

const { applyFile, saveSetting, DEFAULT_SETTINGS } = await bundled(
  'src/engine/settings/file.ts',
  'src/engine/settings/schema.ts',
);

const CLEAN =
  'theme: paper\npanes:\n  show: [host, processes]\nkeys:\n  palette: [ctrl+shift+k, f9]\nprocesses:\n  max_running: 3\n';

function fileWith(t, content) {
  const folder = scratch(t);
  writeFiles(folder, { 'custom-pi.yaml': content });
  return join(folder, 'custom-pi.yaml');
}

const load = (t, content) => applyFile(fileWith(t, content), DEFAULT_SETTINGS, { mayRaiseCaps: true });

test('a file as people really write it gives the same as a clean one', (t) => {
  const clean = load(t, CLEAN);
  assert.deepEqual(
    [clean.problems, clean.values.panes, clean.values.processes.max_running],
    [[], { show: ['host', 'processes'], width: 0 }, 3],
  );
  const variants = [
    `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`,
    `---\n# mine\n\n${CLEAN.replaceAll('\n', '  \n\n')}`,
    CLEAN.replace('[host, processes]', 'host, processes,'),
    CLEAN.replace('[host, processes]', '[host, processes,]'),
    CLEAN.replace('[host, processes]', '\n    - Host\n    - PROCESSES'),
    CLEAN.replace('ctrl+shift+k, f9', 'Shift-Control-K, F9'),
    CLEAN.replace('max_running: 3', 'Max-Running: "3"').replace('panes', 'Panes'),
    CLEAN.replace('max_running', 'maxRunning'),
    CLEAN.replaceAll('\n', '\r'),
    '{"theme": "paper", "panes": {"show": ["host", "processes"],}, "keys": {"palette": "ctrl+shift+k, f9"}, "processes": {"max_running": 3},}',
  ];
  for (const variant of variants) assert.deepEqual(load(t, variant), clean, variant);
  for (const empty of ['', '# nothing\n', 'panes:\n'])
    assert.deepEqual(load(t, empty), { values: DEFAULT_SETTINGS, problems: [], holes: [] });
});

test('a mistake names its file, line and cause, and the other settings still apply', (t) => {
  const mistakes = {
    'pains: 1': /:2: pains is not a setting \(known: theme, tui_mode, panes/,
    'panes:\n  show: [hots]': /:3: panes\.show must be one of: swarm, processes/,
    'panes: [host]': /:2: panes must hold "name: value" lines/,
    'keys:\n  help: ctrl+': /:3: keys\.help has "ctrl\+", which is not a key/,
    'keys:\n  help: h': /:3: keys\.help has "h", which typing needs/,
    'processes:\n  max_running: 0': /:3: processes\.max_running must be >= 1/,
    'Theme: other': /:2: theme is set twice/,
    '"\\e[2J": 1': /^[^\x1b]*is not a setting/,
  };
  for (const [text, message] of Object.entries(mistakes)) {
    const { values, problems } = load(t, `theme: paper\n${text}\n`);
    assert.match(problems.join('|'), message);
    assert.deepEqual(values, { ...DEFAULT_SETTINGS, theme: 'paper' });
  }
});

test('a file that cannot be read is ignored with the reason, and never overwritten', (t) => {
  const broken = [
    ['theme: a\n\tpanes: 1\n', /custom-pi\.yaml:\d: /],
    ['theme: Checks: types and lint\n', /custom-pi\.yaml:1: /],
    [Buffer.from('\ufefftheme: paper\n', 'utf16le'), /must be saved as UTF-8/],
    [`# ${'x'.repeat(2 ** 20)}`, /at most 1 MiB/],
  ];
  for (const [content, reason] of broken) {
    const path = fileWith(t, content);
    assert.match(applyFile(path, DEFAULT_SETTINGS, {}).problems[0], reason);
    assert.throws(() => saveSetting(path, 'theme', 'moss'), reason);
    assert.ok(readFileSync(path).equals(Buffer.from(content)));
  }
});

test('saving keeps comments, line endings and a link', (t) => {
  const real = fileWith(t, '# mine\r\nTheme: paper # light\r\npanes:\r\n  width: 40\r\n');
  const link = join(scratch(t), 'custom-pi.yaml');
  symlinkSync(real, link);
  saveSetting(link, 'theme', 'moss');
  assert.equal(readFileSync(real, 'utf8'), '# mine\r\nTheme: moss # light\r\npanes:\r\n  width: 40\r\n');
  assert.ok(lstatSync(link).isSymbolicLink());
});

test('no text makes loading throw, or gives settings of another shape', async (t) => {
  const path = fileWith(t, '');
  const token = fc.constantFrom(
    'theme',
    'panes',
    'show',
    'keys',
    'help',
    ': ',
    '\n',
    '\n  ',
    '- ',
    '[',
    ']',
    '{',
    '}',
    '&a ',
    '*a',
    '7',
    '~',
    '__proto__',
    '? ',
  );
  const property = fc.property(fc.array(token, { size: 'medium' }), (tokens) => {
    writeFiles('/', { [path]: tokens.join('') });
    const { values } = applyFile(path, DEFAULT_SETTINGS, { mayRaiseCaps: true });
    assert.deepEqual(
      [Object.keys(values), typeof values.theme, Array.isArray(values.panes.show)],
      [Object.keys(DEFAULT_SETTINGS), 'string', true],
    );
  });
  await fc.assert(property, SEEDED);
});
