import { type Static, type TObject, type TProperties, Type } from 'typebox';
import type { Agent } from '../agents/agent.ts';
import type { Engine } from '../engine.ts';
import type { Request } from '../gate/gate.ts';

/** What an action can do at worst: look, change what can be changed back, run code, or what cannot be undone. */
export type Risk = 'read' | 'write' | 'execute' | 'irreversible';

export type Caller = { kind: 'person'; via: 'terminal' | 'cli' } | { kind: 'agent'; agent: Agent };

/** What a running action knows of its call. */
export interface Call {
  engine: Engine;
  caller: Caller;
  signal: AbortSignal;
  progress(text: string): void;
}

/** Where a call's relative paths start. */
export const folderOf = ({ engine, caller }: Call): string =>
  (caller.kind === 'agent' ? caller.agent : engine.project).cwd;

export interface Action<Name extends string = string, Input extends TObject = TObject, Result = unknown> {
  name: Name;
  /** For people: the palette entry. */
  title: string;
  /** For models and the reference docs. */
  description: string;
  input: Input;
  risk: Risk;
  /** How a model gets it: in every prompt, through Pi's tool search, or not at all. */
  tool: 'loaded' | 'searchable' | 'none';
  /** What it belongs with. The prompt names each kind, and using one tool loads the others of its kind. */
  kind: string;
  /** Its slash command. What is typed after the name becomes the input field `argument`, or is read by `parse`. */
  slash?: { name: string; argument?: string; parse?(typed: string): object };
  /** What an agent's call would do, where that depends on the input and not only on the risk. */
  judge?(input: Static<Input>, agent: Agent, engine: Engine): Partial<Request> | Promise<Partial<Request>>;
  run(input: Static<Input>, call: Call): Result | Promise<Result>;
  /** The result as a model or a person reads it. */
  text(result: Result): string;
}

/** What a front end knows of an action. */
export type ActionInfo = Omit<Action, 'run' | 'judge'>;

export function action<const Name extends string, Fields extends TProperties, Result>(
  declaration: Omit<Action<Name, TObject<Fields>, Result>, 'input'> & { input: Fields },
): Action<Name, TObject<Fields>, Result> {
  // A misspelt field must fail, not be ignored.
  return { ...declaration, input: Type.Object(declaration.input, { additionalProperties: false }) };
}

/** Every action by name. `src/tools` fills it in, so that callers get types without importing tools. */
// biome-ignore lint/suspicious/noEmptyInterface: declaration merging needs an interface
export interface Actions {}

export type ActionName = keyof Actions;
export type InputOf<Name extends ActionName> = Static<Actions[Name]['input']>;
export type ResultOf<Name extends ActionName> = Awaited<ReturnType<Actions[Name]['run']>>;
