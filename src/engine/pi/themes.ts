import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { backgroundAnsi, parseColor } from '@earendil-works/pi-tui';
import { getThemeExportColors, loadThemeFromPath, type Theme } from '@pi/modes/interactive/theme/theme.js';
import { THEMES_DIR } from '../paths.ts';

/** A theme that is read when first used: a start uses one at most, and checking each would slow it. */
function lazyTheme(file: string): Theme {
  const listing = { name: file.replace(/\.json$/, ''), sourcePath: join(THEMES_DIR, file), sourceInfo: undefined };
  let loaded: Theme | undefined;
  return new Proxy(listing as Theme, {
    get(_, key) {
      if (key in listing) return Reflect.get(listing, key);
      // In full colour whatever the terminal has: the cockpit's own reduction keeps dark panels apart.
      loaded ??= loadThemeFromPath(listing.sourcePath, 'truecolor');
      return Reflect.get(loaded, key);
    },
  });
}

export function bundledThemes(): Theme[] {
  return readdirSync(THEMES_DIR)
    .filter((file) => file.endsWith('.json'))
    .map(lazyTheme);
}

/** A theme setting as a person wrote it, in the letter case of the theme that it names. */
export function spelledAsKnown(setting: string, loaded: Theme[]): string {
  const names = [...loaded.map(({ name }) => name), 'system', 'dark', 'light'];
  return names.includes(setting)
    ? setting
    : (names.find((name) => name?.toLowerCase() === setting.toLowerCase()) ?? setting);
}

const isBundled = (theme: Theme | undefined): boolean => dirname(theme?.sourcePath ?? '') === THEMES_DIR;

/** The product's themes colour the whole page, so a light one is light on a dark terminal too. As SGR parameters. */
export function pageOf(theme: Theme): { fg: string; bg: string } | undefined {
  const background = isBundled(theme) && getThemeExportColors(theme.name).pageBg;
  if (!background) return undefined;
  const parameters = (sequence: string): string => sequence.slice(2, -1);
  return {
    fg: parameters(theme.getFgAnsi('text')),
    bg: parameters(backgroundAnsi(parseColor(background), theme.getColorMode())),
  };
}
