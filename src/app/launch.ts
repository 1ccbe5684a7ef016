import { ChunkLoader } from './cli/chunk-loader.ts';
import { modeOf } from './cli/mode.ts';
import type * as Main from './main.ts';
import { EarlyPrompt } from './terminal/early-prompt.ts';

/** Filled in by the build: the chunks that `main.ts` and `session.ts` need, each after those that it imports. */
declare const CHUNKS: { main: string[]; session: string[] };

/** The first code to run. It imports nothing big, so that the prompt takes keys while the rest loads. */
export async function launch(program: 'custom-pi' | 'custom-pi-web'): Promise<void> {
  if (program === 'custom-pi-web') {
    console.error('custom-pi-web: this version has no dashboard. `custom-pi` opens the cockpit.');
    process.exit(1);
  }
  const args = process.argv.slice(2);
  const mode = modeOf(args, Boolean(process.stdin.isTTY && process.stdout.isTTY));
  const early =
    mode === 'cockpit' && !args.some((arg) => /^(-r|--resume|--tui-mode)$/.test(arg)) ? new EarlyPrompt() : undefined;
  const loader = new ChunkLoader(import.meta.dirname, mode);
  const { main } = (await loader.loadInSteps(CHUNKS.main)) as typeof Main;
  await main(args, mode, early && { screen: early, loadSession: () => loader.loadInSteps(CHUNKS.session) });
}
