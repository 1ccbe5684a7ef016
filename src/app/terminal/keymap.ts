import { type KeyId, matchesKey } from '@earendil-works/pi-tui';
import { DEFAULT_SETTINGS, type KeyName, type Settings } from '../../engine/settings/schema.ts';

/** The cockpit's keys: the user's choice or the default, less any that Pi or an extension has. */
export class Keymap {
  /** Keys that the user asked for and cannot have. */
  readonly problems: string[] = [];
  readonly #keys = new Map<KeyId, KeyName>();

  constructor(wanted: Settings['keys'], takenByPi: (key: string) => boolean) {
    const bindings = (Object.keys(wanted) as KeyName[]).flatMap((name) =>
      wanted[name].map((key) => ({ name, key: key as KeyId, chosen: !DEFAULT_SETTINGS.keys[name].includes(key) })),
    );
    // A key that the user chose wins over the same key as another command's default.
    for (const { name, key, chosen } of bindings.sort((a, b) => Number(b.chosen) - Number(a.chosen))) {
      const owner = takenByPi(key) ? 'Pi' : this.#keys.has(key) && `keys.${this.#keys.get(key)}`;
      if (!owner) this.#keys.set(key, name);
      else if (chosen) this.problems.push(`keys.${name} cannot be ${key}: ${owner} uses it.`);
    }
  }

  keysOf(name: KeyName): KeyId[] {
    return [...this.#keys].filter(([, owner]) => owner === name).map(([key]) => key);
  }

  match(data: string): KeyName | undefined {
    // Every shortcut has a modifier or is an F key, so plain typing is never looked up.
    if (data.charAt(0) >= ' ') return undefined;
    for (const [key, name] of this.#keys) if (matchesKey(data, key)) return name;
    return undefined;
  }
}
