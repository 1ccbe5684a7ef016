import { Engine } from '../engine/engine.ts';
import { messageOf } from '../engine/errors.ts';
import { takeAgentDir } from '../engine/pi/agent-dir.ts';
import type { EarlyScreen } from '../engine/pi/host.ts';
import { plainText } from '../engine/text/escapes.ts';
import { ACTIONS } from '../tools/index.ts';
import type { Mode } from './cli/mode.ts';

/** The prompt that is taking keys already, and a way to load Pi that does not hold them up. */
interface EarlyStart {
  screen: EarlyScreen;
  loadSession(): Promise<unknown>;
}

/** The one place that wires the engine, its actions and a front end together. */
export async function main(allArgs: string[], mode: Mode, early?: EarlyStart): Promise<void> {
  try {
    const { agentDir, args } = takeAgentDir(allArgs);
    const engine = new Engine(agentDir, ACTIONS);
    if (mode === 'command') {
      const { runCommand } = await import('./cli/commands.ts');
      process.exitCode = await runCommand(engine, args);
    } else {
      // On another core while Pi loads, so that the first prompt's recall does not wait for it.
      engine.memory.wake(process.cwd());
      await early?.loadSession();
      const { runSession } = await import('./session.ts');
      await runSession(engine, args, early?.screen);
    }
  } catch (error) {
    console.error(`custom-pi: ${plainText(messageOf(error))}`);
    process.exit(1);
  }
}
