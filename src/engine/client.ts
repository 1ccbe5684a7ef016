import type { Action, ActionInfo, ActionName, Call, Caller, InputOf, ResultOf } from './actions/action.ts';
import type { Agent } from './agents/agent.ts';
import { isInAgentShell } from './agents/shell.ts';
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

async function admit(agent: Agent, action: Action, input: Record<string, unknown>, call: Call): Promise<void> {
  const { name, risk, tool } = action;
  if (tool === 'none') throw new Error(`Only the user can call ${name}, and this call is an agent's.`);
  const own = await action.judge?.(input, agent, call.engine);
  const step = {
    text: `tool ${name}`,
    risk: !own && risk === 'irreversible' ? `${name} cannot be undone.` : undefined,
  };
  const show = own?.show ?? (() => ({ detail: `${name} ${JSON.stringify(input, null, 2)}` }));
  const readsOnly = own?.readsOnly ?? risk === 'read';
  await call.engine.gate.admit(agent, { steps: [step, ...(own?.steps ?? [])], readsOnly, show }, call);
}

export function createClient(engine: Engine, claimed: Caller): Client {
  const { actions } = engine;

  /** A person's own call is consent. The same command from an agent's shell is that agent's, with nobody to ask. */
  function realCaller(): Caller {
    if (claimed.kind === 'agent' || !isInAgentShell(engine.agentDir)) return claimed;
    engine.inbox.attended = false;
    return { kind: 'agent', agent: engine.agents.of(undefined) };
  }

  let caller: Caller | undefined;

  async function call(name: string, given: unknown, options: CallOptions = {}): Promise<unknown> {
    const action = actions.find((candidate) => candidate.name === name);
    if (!action) throw new Error(`No action is named "${name}". \`custom-pi call --list\` names them all.`);
    const problems = problemsWith(action.input, given);
    if (problems.length)
      throw new Error(`Bad input for ${name}: ${problems.map(({ message }) => message).join('; ')}.`);
    const input = given as Record<string, unknown>;
    const { signal = new AbortController().signal, progress = () => {} } = options;
    caller ??= realCaller();
    const context: Call = { engine, caller, signal, progress };
    if (caller.kind === 'agent') await admit(caller.agent, action, input, context);
    signal.throwIfAborted();
    return action.run(input, context);
  }

  return {
    actions,
    feed: (name, args) => engine.feeds[name](args as FeedArgs<typeof name>),
    call: call as Client['call'],
  };
}
