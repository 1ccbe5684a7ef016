import assert from 'node:assert/strict';
import pty from '@lydell/node-pty';
import { afterwards, makeHome, PROGRAM } from './home.ts';
import { cellAt, emulator, feed, rowsOf } from './screen.ts';
import { until } from './until.ts';

export const KEY = {
  enter: '\r',
  // In Kitty's spelling, because a bare ESC could join the next key and become Alt with it.
  esc: '\x1b[27u',
  tab: '\t',
  up: '\x1b[A',
  down: '\x1b[B',
  pageUp: '\x1b[5~',
  f1: '\x1bOP',
  f2: '\x1bOQ',
  f3: '\x1bOR',
  f4: '\x1bOS',
  f6: '\x1b[17~',
  f7: '\x1b[18~',
  alt: (key) => `\x1b${key}`,
  ctrl: (key) => String.fromCharCode(key.charCodeAt(0) & 0x1f),
};

const matches = (text, wanted) => (typeof wanted === 'string' ? text.includes(wanted) : wanted.test(text));

/** A command in an emulated terminal, driven as a person would drive it. */
export function openTerminal(t, home, [file, ...args], { cols = 140, rows = 40, cwd = home.project } = {}) {
  const screen = emulator(cols, rows);
  const child = pty.spawn(file, args, { cols, rows, cwd, env: home.env, name: home.env.TERM });
  let drawn = Promise.resolve();
  let shown = [];
  const exited = new Promise((resolve) => child.onExit(resolve)).then(async (exit) => {
    await drawn;
    app.exit = exit;
    return exit;
  });
  screen.onData((reply) => app.press(reply));
  child.onData((data) => {
    app.output += data;
    drawn = feed(screen, data).then(() => {
      if (!screen.modes.synchronizedOutputMode) shown = rowsOf(screen);
    });
  });

  const app = {
    ...home,
    screen,
    pid: child.pid,
    exit: undefined,
    exited,
    /** Every byte that the program has written. */
    output: '',
    get rows() {
      return shown;
    },
    get text() {
      return shown.join('\n');
    },
    get status() {
      return shown.at(-1) ?? '';
    },
    cell: (x, y) => cellAt(screen, x, y),
    find(text) {
      const y = shown.findIndex((row) => row.includes(text));
      assert.ok(y >= 0, `"${text}" is not on screen:\n${app.text}`);
      return { x: shown[y].indexOf(text), y };
    },
    press: (...keys) => app.exit || child.write(keys.join('')),
    paste: (text) => app.press(`\x1b[200~${text}\x1b[201~`),
    mouse: (code, { x, y }, end = 'M') => app.press(`\x1b[<${code};${x + 1};${y + 1}${end}`),
    click(at) {
      app.mouse(0, at);
      app.mouse(0, at, 'm');
    },
    /** Pasted, so that Pi's completion menu does not take the Enter. */
    send(text) {
      app.paste(text);
      app.press(KEY.enter);
    },
    resize(columns, height) {
      screen.resize(columns, height);
      child.resize(columns, height);
    },
    until: (check, what = String(check)) => until(check, () => `${what}. The screen:\n${app.text}`),
    sees: (wanted) => app.until(() => matches(app.text, wanted), `${wanted}`),
    loses: (unwanted) => app.until(() => !matches(app.text, unwanted), `${unwanted} to go`),
    request: (number) => app.until(() => home.model.requests[number - 1], `request ${number}`),
    /** Opens the inbox once something waits there, and presses a key as soon as answers are taken. */
    async answer(key) {
      await app.until(() => /\d+ waiting/.test(app.status), 'an ask');
      app.press(KEY.f3);
      await app.until(() => /allow once|go on|reply/.test(app.status), 'the inbox to take answers');
      app.press(key);
    },
    async quit() {
      app.press(KEY.ctrl('c'));
      app.send('/quit');
      await app.until(() => app.exit, 'the program to quit');
    },
  };
  afterwards(t, async () => {
    if (!app.exit) child.kill('SIGHUP');
    const timer = setTimeout(() => child.kill('SIGKILL'), 8000);
    await exited;
    clearTimeout(timer);
  });
  return app;
}

/** The cockpit, in a fresh home unless one is given, once its panes are up. */
export async function launch(t, { home, args = [], cols, rows, cwd, wait = true, ...options } = {}) {
  const app = openTerminal(t, home ?? (await makeHome(t, options)), [...PROGRAM, ...args], { cols, rows, cwd });
  if (wait) await app.sees(/CPU +\d+%/);
  return app;
}

export function assertTerminalRestored({ screen, output }) {
  const { mouseTrackingMode, bracketedPasteMode, wraparoundMode, synchronizedOutputMode } = screen.modes;
  assert.deepEqual(
    {
      buffer: screen.buffer.active.type,
      mouseTrackingMode,
      bracketedPasteMode,
      wraparoundMode,
      synchronizedOutputMode,
    },
    {
      buffer: 'normal',
      mouseTrackingMode: 'none',
      bracketedPasteMode: false,
      wraparoundMode: true,
      synchronizedOutputMode: false,
    },
  );
  assert.ok(output.lastIndexOf('\x1b[?25h') >= output.lastIndexOf('\x1b[?25l'), 'the cursor is shown');
}
