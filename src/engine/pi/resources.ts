import type { LoadExtensionsResult } from '@earendil-works/pi-coding-agent';
import { DefaultResourceLoader, type ResourceLoader } from '@pi/core/resource-loader.js';
import type { SettingsManager } from '@pi/core/settings-manager.js';
import { host } from './host.ts';
import { EXTENSION_PATH } from './names.ts';
import { projectOf } from './project.ts';
import { bundledThemes } from './themes.ts';

type Options = ConstructorParameters<typeof DefaultResourceLoader>[0] & { settingsManager: SettingsManager };

/** Drops the product's tools and commands whose names the user's own extensions or templates have. */
function yieldNames({ extensions }: LoadExtensionsResult, resources: ResourceLoader): void {
  const product = extensions.find(({ path }) => path === EXTENSION_PATH);
  for (const other of extensions.filter((extension) => extension !== product)) {
    for (const name of other.tools.keys()) product?.tools.delete(name);
    for (const name of other.commands.keys()) product?.commands.delete(name);
  }
  for (const { name } of resources.getPrompts().prompts) product?.commands.delete(name);
}

/** Pi's loader, which also tells the engine of the project, adds the themes, and lets the user's names win. */
export class ProductResourceLoader extends DefaultResourceLoader {
  readonly #options: Options;

  constructor(options: Options) {
    super(options);
    this.#options = options;
  }

  override async reload(...args: Parameters<ResourceLoader['reload']>): Promise<void> {
    await super.reload(...args);
    const loaded = super.getExtensions();
    loaded.errors = loaded.errors.filter(
      ({ path, error }) => path !== EXTENSION_PATH || !/ conflicts with /.test(error),
    );
    // An extension's own sessions use this loader too, and they must not move the engine.
    if (!loaded.extensions.some(({ path }) => path === EXTENSION_PATH)) return;
    // Only now is it settled whether the project is trusted.
    const { engine } = host();
    await engine.enter(projectOf(this.#options.cwd, this.#options.settingsManager));
    // While Pi sets up its screen, so that a prompt typed meanwhile need not wait for it.
    if (engine.store.thread.isOpen) void engine.memory.catchUp();
  }

  /** Checked at each look, because extensions can add commands and templates after they have loaded. */
  override getExtensions(): LoadExtensionsResult {
    const loaded = super.getExtensions();
    yieldNames(loaded, this);
    return loaded;
  }

  override getThemes(): ReturnType<ResourceLoader['getThemes']> {
    const own = super.getThemes();
    if (this.#options.noThemes) return own;
    const free = bundledThemes().filter(({ name }) => !own.themes.some((theme) => theme.name === name));
    return { ...own, themes: [...own.themes, ...free] };
  }
}
