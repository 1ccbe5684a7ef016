import unicode11 from '@xterm/addon-unicode11';
import xterm from '@xterm/headless';

/** A terminal emulator that knows the widths of emoji. */
export function emulator(cols, rows, options = {}) {
  const screen = new xterm.Terminal({ cols, rows, allowProposedApi: true, logLevel: 'off', ...options });
  screen.loadAddon(new unicode11.Unicode11Addon());
  screen.unicode.activeVersion = '11';
  return screen;
}

export const feed = (screen, bytes) => new Promise((resolve) => screen.write(bytes, resolve));

export function rowsOf(screen, { scrollback = false } = {}) {
  const buffer = screen.buffer.active;
  const first = scrollback ? 0 : buffer.baseY;
  return Array.from({ length: buffer.baseY + screen.rows - first }, (_, row) =>
    buffer.getLine(first + row).translateToString(true, 0, screen.cols),
  );
}

export const cellAt = (screen, x, y) => screen.buffer.active.getLine(screen.buffer.active.baseY + y).getCell(x);
