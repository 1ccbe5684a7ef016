import { existsSync } from 'node:fs';
import type { ExtensionAPI, ExtensionFactory } from '@earendil-works/pi-coding-agent';
import type { Engine } from '../engine.ts';
import type { Stop } from '../feeds/feed.ts';
import type { Stage } from '../pi/host.ts';
import { offerCommands } from './commands.ts';
import { reportProcesses } from './process-notices.ts';
import { offerTools } from './tools.ts';

const INTERRUPTED = 130;

/** Joins a Pi session to the engine, through Pi's public extension API. */
export function engineExtension(engine: Engine, stage?: Stage): ExtensionFactory {
  return (pi) => {
    offerTools(pi, engine);
    offerCommands(pi, engine, stage);
    reportProcesses(pi, engine);
    showWarnings(pi, engine);
    tidyUp(pi, engine);
  };
}

function showWarnings(pi: ExtensionAPI, { warnings }: Engine): void {
  let stop: Stop = () => {};
  pi.on('session_start', (_, { hasUI, ui }) => {
    // Pi redraws the conversation after this event, which would wipe a warning shown now.
    const waiting = setImmediate(() => {
      stop = warnings.on((message) => (hasUI ? ui.notify(message, 'warning') : console.error(message)));
    });
    stop = () => clearImmediate(waiting);
  });
  pi.on('session_shutdown', ({ reason }) => {
    stop();
    if (reason === 'quit') warnings.on(console.error);
  });
}

function tidyUp(pi: ExtensionAPI, engine: Engine): void {
  const interrupt = (): void => void engine.close().finally(() => process.exit(INTERRUPTED));
  pi.on('session_start', ({ reason }, { mode }) => {
    // The cockpit has its own way with both.
    if (mode === 'tui') return;
    process.once('SIGINT', interrupt);
    if (reason === 'startup' && existsSync(engine.store.path)) void engine.processes.sweep();
  });
  pi.on('session_shutdown', async ({ reason }) => {
    await (reason === 'quit' ? engine.close() : engine.processes.reset());
    process.off('SIGINT', interrupt);
  });
}
