import type { SettingsManager } from '@earendil-works/pi-coding-agent';
import { messageOf } from '../errors.ts';
import { userSettingsPath } from '../settings/load.ts';
import { host } from './host.ts';
import { bundledThemes } from './themes.ts';

/** A choice in `/settings` that is about the cockpit goes to the product's file, so that plain Pi stays as it was. */
export function keepChoicesApart(settings: SettingsManager, warn: (message: string) => void): void {
  const save = (name: 'theme' | 'tui_mode', value: string): void => {
    import('../settings/file.ts')
      .then(({ saveSetting }) => saveSetting(userSettingsPath(host().engine.agentDir), name, value))
      .catch((error) => warn(`The setting ${name} was not saved: ${messageOf(error)}`));
  };
  const saveThemeInPi: SettingsManager['setTheme'] = Object.getPrototypeOf(settings).setTheme.bind(settings);
  settings.setTheme = (setting) => {
    const isOurs = bundledThemes().some(({ name }) => setting.split('/').some((part) => part.trim() === name));
    if (!isOurs) saveThemeInPi(setting);
    save('theme', isOurs ? setting : '');
  };
  settings.setTuiMode = (mode) => save('tui_mode', mode);
}
