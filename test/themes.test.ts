import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { launch } from './support/app.ts';
import { ROOT } from './support/home.ts';

const files = readdirSync(join(ROOT, 'themes'));
const themes = files.map((file) => JSON.parse(readFileSync(join(ROOT, 'themes', file), 'utf8')));

/** As WCAG 2 defines it. */
function contrast(...colours) {
  const luminances = colours.map((hex) =>
    [0.2126, 0.7152, 0.0722].reduce((sum, weight, index) => {
      const channel = Number.parseInt(hex.slice(1 + 2 * index, 3 + 2 * index), 16) / 255;
      return sum + weight * (channel <= 0.04045 ? channel / 12.92 : ((channel + 0.055) / 1.055) ** 2.4);
    }, 0),
  );
  return (Math.max(...luminances) + 0.05) / (Math.min(...luminances) + 0.05);
}

test('there are light and dark themes, and all their text is easy to read', () => {
  assert.ok(themes.length >= 4);
  assert.deepEqual(new Set(themes.map(({ appearance }) => appearance)), new Set(['dark', 'light']));
  for (const { name, vars } of themes) {
    const inks = ['text', 'muted', 'dim', 'accent', 'blue', 'green', 'red', 'yellow', 'orange', 'violet'];
    const panels = ['selected', 'user', 'custom', 'pending', 'passed', 'failed'];
    const pairs = [
      ...inks.map((ink) => [ink, 'page']),
      ...panels.flatMap((panel) => [
        ['text', panel],
        ['muted', panel],
      ]),
    ];
    assert.deepEqual(
      pairs.filter(([ink, ground]) => contrast(vars[ink], vars[ground]) < 4.5),
      [],
      name,
    );
  }
});

test('Pi accepts each theme under its file name', async (t) => {
  const app = await launch(t);
  for (const [index, { vars }] of themes.entries()) {
    app.send(`/theme ${files[index].replace('.json', '')}`);
    await app.until(() => app.cell(138, 36).getBgColor() === Number.parseInt(vars.page.slice(1), 16), files[index]);
  }
  assert.doesNotMatch(app.text, /Failed|Invalid/);
});
