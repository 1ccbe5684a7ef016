import type { KeyId } from '@earendil-works/pi-tui';

const MODIFIERS: Record<string, string> = {
  ctrl: 'ctrl',
  control: 'ctrl',
  shift: 'shift',
  alt: 'alt',
  option: 'alt',
  meta: 'alt',
  super: 'super',
};
const NAMED = /^(f[1-9]|f1[0-2]|escape|enter|tab|space|backspace|delete|insert|home|end|up|down|left|right)$/;
const ALIASES: Record<string, string> = { esc: 'escape', return: 'enter', pageup: 'pageUp', pagedown: 'pageDown' };

/** A key as a person writes it (`Ctrl-Shift-K`) in Pi's spelling, or undefined if it names no key. */
export function parseKeyName(text: string): KeyId | undefined {
  const parts = text
    .toLowerCase()
    .replace(/\s/g, '')
    .split(/[+-](?=.)/);
  const last = parts.pop() ?? '';
  const key = ALIASES[last] ?? (NAMED.test(last) || /^[!-~]$/.test(last) ? last : undefined);
  if (!key || parts.some((part) => !Object.hasOwn(MODIFIERS, part))) return undefined;
  const held = ['ctrl', 'shift', 'alt', 'super'].filter((name) => parts.some((part) => MODIFIERS[part] === name));
  return [...held, key].join('+') as KeyId;
}

/** Whether a key can work everywhere without getting in the way of typing. */
export function isShortcut(key: KeyId): boolean {
  return /^f\d+$|(ctrl|alt|super)\+/.test(key);
}

/** A key as hints show it. */
export function keyLabel(key: string): string {
  const symbols: Record<string, string> = { up: '↑', down: '↓', escape: 'Esc', pageUp: 'PgUp', pageDown: 'PgDn' };
  if (key.length === 1) return key;
  if (/^shift\+[a-z]$/.test(key)) return key.slice(-1).toUpperCase();
  return key.replace(/[a-z]\w*/gi, (part) => symbols[part] ?? part.charAt(0).toUpperCase() + part.slice(1));
}
