import { decodePrintableKey, type KeyId, matchesKey } from '@earendil-works/pi-tui';
import { keyLabel } from '../../engine/settings/keys.ts';

export interface Hint {
  key: string;
  text: string;
}

export interface Binding {
  /** A single character is matched as typed, so `G` is not `g`. */
  keys: (KeyId | 'wheelUp' | 'wheelDown' | Uppercase<string>)[];
  /** What the status line says of it. Without one it works, unannounced. */
  hint?: string;
  /** How the hint names the key, if not by the first of `keys`. */
  label?: string;
  run(): void;
}

export interface Click {
  x: number;
  y: number;
  /** False for the click that gave the surface the keyboard. */
  wasFocused: boolean;
}

export interface Handler {
  /** While any such handler is on a surface, the others rest. */
  modal?: boolean;
  bindings?: Binding[];
  /** Gets the keys that no binding has. True if it took the key. */
  text?(data: string): boolean;
  click?(click: Click): boolean;
}

function matches(data: string, key: string): boolean {
  if (key.startsWith('wheel') || data.startsWith('wheel')) return data === key;
  return key.length === 1 ? (decodePrintableKey(data) ?? data) === key : matchesKey(data, key as KeyId);
}

/** The keys of the views on one surface. Hints are read from the same list, so they cannot go stale. */
export class KeyHandlers {
  readonly mounted = new Set<{ current: Handler }>();

  get #handlers(): Handler[] {
    const all = Array.from(this.mounted, ({ current }) => current);
    return all.some(({ modal }) => modal) ? all.filter(({ modal }) => modal) : all;
  }

  get #bindings(): Binding[] {
    return this.#handlers.flatMap(({ bindings = [] }) => bindings);
  }

  get hints(): Hint[] {
    return this.#bindings.flatMap(({ keys, hint, label }) =>
      hint ? { key: label ?? keyLabel(keys[0] ?? ''), text: hint } : [],
    );
  }

  press(data: string): boolean {
    const binding = this.#bindings.find(({ keys }) => keys.some((key) => matches(data, key)));
    binding?.run();
    return binding !== undefined || (!data.startsWith('wheel') && this.#handlers.some(({ text }) => text?.(data)));
  }

  click(click: Click): boolean {
    return this.#handlers.some((handler) => handler.click?.(click));
  }
}
