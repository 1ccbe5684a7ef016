import type { ExtensionAPI, ExtensionContext, ExtensionFactory } from '@earendil-works/pi-coding-agent';
import type { Engine } from '../engine.ts';
import type { Stop } from '../feeds/feed.ts';
import type { Stage } from '../pi/host.ts';
import { reportAsks } from './ask-notices.ts';
import { offerCommands } from './commands.ts';
import { reportLanes } from './lane-notices.ts';
import { serveLearning } from './learning-hooks.ts';
import { reportProcesses } from './process-notices.ts';
import { serveRecall } from './recall-hooks.ts';
import { serveScratchpad } from './scratchpad.ts';
import { offerTools } from './tools.ts';

const INTERRUPTED = 130;
const TURNS_PER_CHECKPOINT = 10;

/** Joins a Pi session to the engine, through Pi's public extension API. */
export function engineExtension(engine: Engine, stage?: Stage): ExtensionFactory {
  return (pi) => {
    offerTools(pi, engine);
    offerCommands(pi, engine, stage);
    reportProcesses(pi, engine);
    reportLanes(pi, engine);
    reportAsks(pi, engine);
    serveUndo(pi, engine);
    serveRecall(pi, engine);
    serveLearning(pi, engine);
    serveScratchpad(pi);
    showWarnings(pi, engine);
    tidyUp(pi, engine);
  };
}

function serveUndo(pi: ExtensionAPI, engine: Engine): void {
  const { undo } = engine;
  let taken = 0;
  let isFirstReply = true;
  // While the model writes its first reply, which may begin with a change.
  pi.on('after_provider_response', (_, { mode }) => {
    if (isFirstReply && mode === 'tui') undo.prepare(engine.root, false);
    isFirstReply = false;
  });
  const turnsIn = ({ sessionManager }: ExtensionContext): number =>
    sessionManager.getBranch().filter((entry) => entry.type === 'message' && entry.message.role === 'user').length;
  pi.on('before_agent_start', (_, context) => {
    taken = Math.floor(turnsIn(context) / TURNS_PER_CHECKPOINT);
  });
  pi.on('agent_settled', (_, context) => {
    const turns = turnsIn(context);
    if (turns < (taken + 1) * TURNS_PER_CHECKPOINT) return;
    taken = Math.floor(turns / TURNS_PER_CHECKPOINT);
    // Where a project cannot be copied, the first command that changes a file says so.
    undo.checkpoint(`after turn ${turns}`, true).catch(() => {});
  });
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
    if (reason === 'startup' && engine.store.exists) void engine.processes.sweep();
  });
  pi.on('session_shutdown', async ({ reason }) => {
    await (reason === 'quit' ? engine.close() : engine.processes.reset());
    process.off('SIGINT', interrupt);
  });
}
