import { constants } from 'node:os';
import chalk from 'chalk';
import { headlineOf } from '../../engine/asks/report.ts';
import { type Client, createClient } from '../../engine/client.ts';
import type { Engine } from '../../engine/engine.ts';
import { setHost } from '../../engine/pi/host.ts';
import { unattendedProject } from '../../engine/pi/project.ts';
import { wantsColour } from '../../engine/text/colour.ts';
import { plainText } from '../../engine/text/escapes.ts';
import { PI_VERSION, VERSION } from '../../engine/version.ts';
import { call, printJson } from './call.ts';
import { SHARED_FLAG } from './mode.ts';
import { USAGE } from './usage.ts';

const APPROVAL: Record<string, boolean> = { '--approve': true, '-a': true, '--no-approve': false, '-na': false };
const MARK_COLOURS: Record<string, typeof chalk> = { '✓': chalk.green, '!': chalk.yellow, '✗': chalk.red };

const warn = (message: string): void => console.error(`custom-pi: ${plainText(message)}`);

async function doctor(client: Client, args: string[]): Promise<number> {
  if (args.some((arg) => arg !== '--json')) throw new Error(`doctor takes only --json.\n\n${USAGE}`);
  const result = await client.call('doctor', {});
  const text = client.actions.find(({ name }) => name === 'doctor')?.text(result) ?? '';
  if (args.length) await printJson(result);
  else console.log(wantsColour() ? text.replace(/^[✓!✗]/gm, (mark) => MARK_COLOURS[mark]?.(mark) ?? mark) : text);
  return result.ok ? 0 : 1;
}

/** A signal, or a reader that has gone, cancels the call and still ends every process that was started. */
function cancelOnSignals(engine: Engine): AbortSignal {
  const controller = new AbortController();
  const quit = (signal: NodeJS.Signals): void => {
    engine.isClosing = true;
    controller.abort(new Error(`Stopped by ${signal}.`));
    void engine.close().finally(() => process.exit(128 + constants.signals[signal]));
  };
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, quit);
  process.stdout.on('error', () => quit('SIGPIPE'));
  return controller.signal;
}

/** Runs one of the product's own commands, and gives its exit code. */
export async function runCommand(engine: Engine, allArgs: string[]): Promise<number> {
  const [command, ...args] = allArgs.filter((arg) => !SHARED_FLAG.test(arg));
  if (command === '-v' || command === '--version') {
    console.log(`custom-pi ${VERSION} (Pi ${PI_VERSION})`);
    return 0;
  }
  if (args[0] === '-h' || args[0] === '--help') {
    console.log(USAGE);
    return 0;
  }
  const signal = cancelOnSignals(engine);
  try {
    if (command === '--sweep') return await engine.processes.sweep().then(() => 0);
    const approved = APPROVAL[allArgs.findLast((arg) => Object.hasOwn(APPROVAL, arg)) ?? ''];
    await engine.enter(unattendedProject(process.cwd(), engine.agentDir, approved));
    const client = createClient(engine, { kind: 'person', via: 'cli' });
    if (command === 'doctor') return await doctor(client, args);
    setHost({ engine });
    engine.warnings.on(warn);
    engine.inbox.raised.on((ask) =>
      warn(`ask ${ask.id} waits for ask_answer, or the cockpit's inbox: ${headlineOf(ask)}`),
    );
    if (command === '--learn') return await engine.memory.learning.finishUp(args[0], signal).then(() => 0);
    if (args[0] !== '--list') void engine.processes.sweep();
    return await call(client, args, signal);
  } finally {
    await engine.close();
  }
}
