import type { Action, ActionInfo, ActionName, Caller, InputOf, ResultOf } from './actions/action.ts';
import type { Engine } from './engine.ts';
import type { FeedArgs, FeedName, FeedValue } from './feeds/catalog.ts';
import type { Feed } from './feeds/feed.ts';
import { problemsWith } from './schema.ts';

export interface CallOptions {
  signal?: AbortSignal;
  progress?(text: string): void;
}

/** All that a front end or an agent has of the engine. */
export interface Client {
  readonly actions: readonly ActionInfo[];
  feed<Name extends FeedName>(name: Name, args?: FeedArgs<Name>): Feed<FeedValue<Name>>;
  /** A name known when compiling gets its action's types; one that arrives from outside gets none. */
  call<Name extends string>(
    name: Name,
    input: Name extends ActionName ? InputOf<Name> : unknown,
    options?: CallOptions,
  ): Promise<Name extends ActionName ? ResultOf<Name> : unknown>;
}

export function createClient(engine: Engine, caller: Caller): Client {
  const actions = engine.actions.filter((action) => caller.kind === 'person' || action.tool !== 'none');

  async function call(name: string, input: unknown, options: CallOptions = {}): Promise<unknown> {
    const action: Action | undefined = actions.find((candidate) => candidate.name === name);
    if (!action) throw new Error(`No action is named "${name}". \`custom-pi call --list\` names them all.`);
    const problems = problemsWith(action.input, input);
    if (problems.length)
      throw new Error(`Bad input for ${name}: ${problems.map(({ message }) => message).join('; ')}.`);
    const { signal = new AbortController().signal, progress = () => {} } = options;
    signal.throwIfAborted();
    return action.run(input as Record<string, unknown>, { engine, caller, signal, progress });
  }

  return {
    actions,
    feed: (name, args) => engine.feeds[name](args as FeedArgs<typeof name>),
    call: call as Client['call'],
  };
}
