import { engineExtension } from '../engine/agents/extension.ts';
import type { Engine } from '../engine/engine.ts';
import type { EarlyScreen } from '../engine/pi/host.ts';
import { runPi } from '../engine/pi/run.ts';
import { USAGE } from './cli/usage.ts';
import { Cockpit } from './terminal/cockpit.ts';

/** Pi in whichever mode its arguments ask for. The cockpit stays out of the way unless that is the interactive one. */
export async function runSession(engine: Engine, args: string[], early?: EarlyScreen): Promise<void> {
  if (args[0] === '--help' || args[0] === '-h') console.log(`${USAGE}\n`);
  const stage = new Cockpit(engine);
  await runPi(args, { engine, stage, early }, engineExtension(engine, stage));
}
