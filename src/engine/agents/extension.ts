import type { ExtensionAPI, ExtensionFactory } from '@earendil-works/pi-coding-agent';
import type { Engine } from '../engine.ts';
import type { Stage } from '../pi/host.ts';
import { offerCommands } from './commands.ts';
import { reportProcesses } from './process-notices.ts';
import { offerTools } from './tools.ts';

/** Joins a Pi session to the engine, through Pi's public extension API. */
export function engineExtension(engine: Engine, stage?: Stage): ExtensionFactory {
  return (pi) => {
    offerTools(pi, engine);
    offerCommands(pi, engine, stage);
    reportProcesses(pi, engine);
    showWarnings(pi, engine);
    pi.on('session_shutdown', ({ reason }) => (reason === 'quit' ? engine.close() : engine.processes.reset()));
  };
}

function showWarnings(pi: ExtensionAPI, engine: Engine): void {
  let stop = (): void => {};
  pi.on('session_start', (_, { hasUI, ui }) => {
    const warn = (message: string): void => (hasUI ? ui.notify(message, 'warning') : console.error(message));
    stop = engine.warnings.on(warn);
    // Pi redraws the conversation after this event, which would wipe a warning shown now.
    if (engine.settings.problems.length) setImmediate(() => engine.warnings.emit(engine.settings.problems.join('\n')));
  });
  pi.on('session_shutdown', () => stop());
}
