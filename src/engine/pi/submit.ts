import type { Message, Tool } from '@earendil-works/pi-ai';
import { findInitialModel } from '@pi/core/model-resolver.js';
import type { Agent } from '../agents/agent.ts';
import type { Engine } from '../engine.ts';
import { messageOf } from '../errors.ts';
import { modelsOf } from './runtime.ts';

export interface Errand<Result> {
  /** As for `--model`. Empty means the conversation's. */
  model: string;
  instructions: string;
  request: string;
  tool: Tool;
  /** Reads the tool's arguments. What it throws is told to the model, which gets one more try. */
  read(submitted: unknown): Result;
  /** Before each call, and may throw to prevent it. */
  mayCall(): Promise<void>;
  signal: AbortSignal;
}

/** The model answered, but not with anything usable. Asking again later may well go the same way. */
export class BadAnswer extends Error {}

const ATTEMPTS = 2;
const MOST_TOKENS = 8000;
const MOST_CHARACTERS = 8 * MOST_TOKENS;
const TIMEOUT_MS = 120_000;

/** One structured answer from a model, with no session: nothing of it is saved, so it can never be learned from. */
export async function submission<Result>(engine: Engine, agent: Agent, errand: Errand<Result>): Promise<Result> {
  const { users, modelRuntime, chosen } = await modelsOf(engine, errand.model);
  const usual = { defaultProvider: users.getDefaultProvider(), defaultModelId: users.getDefaultModel() };
  const model =
    chosen?.model ??
    engine.agents.conversation?.session?.model ??
    (await findInitialModel({ ...usual, scopedModels: [], isContinuing: false, modelRuntime })).model;
  if (!model) throw new Error('No model is logged in.');
  const paidBy = {};
  engine.agents.expect(paidBy, agent);

  let problem = '';
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    await errand.mayCall();
    const again = problem && `\n\nYour last answer was refused: ${problem}. Call ${errand.tool.name} now.`;
    const messages: Message[] = [{ role: 'user', content: errand.request + again, timestamp: Date.now() }];
    const rambling = new AbortController();
    const signal = AbortSignal.any([errand.signal, rambling.signal, AbortSignal.timeout(TIMEOUT_MS)]);
    const options = { signal, paidBy, maxTokens: Math.min(MOST_TOKENS, model.maxTokens) };
    const stream = modelRuntime.streamSimple(
      model,
      { systemPrompt: errand.instructions, messages, tools: [errand.tool] },
      options,
    );
    let length = 0;
    for await (const event of stream) {
      length += 'delta' in event ? event.delta.length : 0;
      if (length > MOST_CHARACTERS) rambling.abort();
    }
    const { content, stopReason, errorMessage } = await stream.result();
    errand.signal.throwIfAborted();
    if (rambling.signal.aborted) throw new BadAnswer("The model's answer did not end.");
    if (stopReason === 'error' || stopReason === 'aborted')
      throw new Error(errorMessage ?? 'The model did not answer.');
    const call = content.find((part) => part.type === 'toolCall' && part.name === errand.tool.name);
    try {
      if (call?.type !== 'toolCall' || stopReason === 'length')
        throw new Error(`it had no whole call of ${errand.tool.name}`);
      return errand.read(call.arguments);
    } catch (error) {
      problem = messageOf(error);
    }
  }
  throw new BadAnswer(`The model's answer was refused: ${problem}.`);
}
