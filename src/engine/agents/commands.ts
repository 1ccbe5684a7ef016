import type { ExtensionAPI, ExtensionCommandContext } from '@earendil-works/pi-coding-agent';
import type { Action } from '../actions/action.ts';
import { createClient } from '../client.ts';
import type { Engine } from '../engine.ts';
import { messageOf } from '../errors.ts';
import type { Stage } from '../pi/host.ts';
import { plainText } from '../text/escapes.ts';

type Handler = (argument: string, context: ExtensionCommandContext) => Promise<void> | void;

/** Makes a slash command of each action that has a slash name, and of the cockpit's own commands. */
export function offerCommands(pi: ExtensionAPI, engine: Engine, stage?: Stage): void {
  const client = createClient(engine, { kind: 'person', via: 'terminal' });

  function register(name: string, description: string, otherwise: Handler): void {
    pi.registerCommand(name, {
      description,
      async handler(typed, context) {
        const argument = typed.trim();
        // A skill is `/skill:name` to Pi, so it never clashes, but the plain name is the user's too.
        if (pi.getCommands().some((command) => command.name === `skill:${name}`)) {
          const options = { expandPromptTemplates: true, deliverAs: 'followUp' } as const;
          pi.sendUserMessage(`/skill:${name} ${argument}`.trim(), options);
        } else if (!stage?.command(name, argument)) {
          await otherwise(argument, context);
        }
      },
    });
  }

  const runner =
    ({ name, slash, text }: Action): Handler =>
    async (argument, { hasUI, ui }) => {
      const tell = (message: string, level: 'info' | 'error'): void =>
        hasUI ? ui.notify(plainText(message), level) : console.error(plainText(message));
      try {
        const input = slash?.parse?.(argument) ?? (slash?.argument && argument ? { [slash.argument]: argument } : {});
        tell(text(await client.call(name, input)), 'info');
      } catch (error) {
        tell(messageOf(error), 'error');
      }
    };

  for (const action of engine.actions) if (action.slash) register(action.slash.name, action.title, runner(action));
  for (const { name, description } of stage?.slashCommands ?? []) {
    register(name, description, (_, { ui }) => ui.notify(`/${name} needs the fullscreen cockpit.`, 'warning'));
  }
}
