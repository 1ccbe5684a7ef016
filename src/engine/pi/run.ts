import type { ExtensionFactory } from '@earendil-works/pi-coding-agent';
import { setupCli } from '@pi/cli/setup.js';
import { main } from '@pi/main.js';
import { type Host, setHost } from './host.ts';
import { EXTENSION_NAME } from './names.ts';
import { registerProviders } from './providers.ts';

/** Pi's own `main`, with its flags, subcommands and modes, and the product's extension loaded last. */
export async function runPi(args: string[], host: Host, extension: ExtensionFactory): Promise<void> {
  setHost(host);
  registerProviders();
  setupCli();
  process.title = 'custom-pi';
  await main(args, { extensionFactories: [{ name: EXTENSION_NAME, factory: extension, hidden: true }] });
}
