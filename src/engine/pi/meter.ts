import type { Api, AssistantMessageEventStream, Message, Model, StreamOptions, Usage } from '@earendil-works/pi-ai';
import { lazyStream } from '@earendil-works/pi-ai/api/lazy';
import type { Agent } from '../agents/agent.ts';
import { host } from './host.ts';

const CHARACTERS_PER_TOKEN = 4;

/** `paidBy` is the session manager of the agent that calls, put there by a seam. */
type Options = StreamOptions & { paidBy?: object };
type Priced = Pick<Model<Api>, 'provider' | 'id' | 'cost'>;

/** Options that have been through here, so that a provider which calls Pi again is not paid twice. */
const METERED = Symbol('metered');

/** The last line of defence: whatever way a secret got into the conversation, it does not leave. */
function forTheWire(messages: Message[], agent: Agent): Message[] {
  const redactor = host().engine.secrets.fresh();
  return messages.map((message) => {
    // What the model itself said is not news to it, and its reasoning is signed.
    if (message.role === 'assistant') return message;
    const safe = redactor.data(message);
    if (safe.role !== 'toolResult' || safe.toolName !== 'vault_get') return safe;
    const shown = (text: string): string => agent.revealed.get(text) ?? text;
    return {
      ...safe,
      content: safe.content.map((part) => ('text' in part ? { ...part, text: shown(part.text) } : part)),
    };
  });
}

function charge(agent: Agent, model: Priced, usage: Usage | undefined, estimate?: () => [number, number]): void {
  const { cacheRead = 0, cacheWrite = 0 } = usage ?? {};
  const reported = Boolean(usage && usage.input + usage.output + cacheRead + cacheWrite);
  // A stream that was cut, or a server that counts nothing, still has to count against the caps.
  const [input = 0, output = 0] = reported ? [usage?.input, usage?.output] : (estimate?.() ?? []);
  if (!reported && !output) return;
  const price = { input: model.cost?.input ?? 0, output: model.cost?.output ?? 0 };
  const usd = reported ? (usage?.cost.total ?? 0) : (input * price.input + output * price.output) / 1e6;
  const counts = { input: Math.ceil(input), output: Math.ceil(output), cacheRead, cacheWrite };
  void host().engine.budget.charge(agent, { model: `${model.provider}/${model.id}`, ...counts, usd: usd || undefined });
}

/** Every streamed model call: held to the caps, sent without secrets, and entered in the ledger. */
export async function meteredStream<Transcript extends { messages: Message[] }>(
  model: Priced,
  transcript: Transcript,
  given: Options | undefined,
  send: (transcript: Transcript, options: StreamOptions) => AssistantMessageEventStream,
): Promise<AssistantMessageEventStream> {
  const { paidBy, ...options } = given ?? {};
  if (METERED in options) return send(transcript, options);
  const { agents, budget, gate, secrets } = host().engine;
  const agent = agents.of(paidBy);
  if (options.apiKey) secrets.learn('PROVIDER_KEY', options.apiKey);
  await gate.confirmSettings(agent, options.signal);
  await budget.check(agent, options.signal);
  const messages = forTheWire(transcript.messages, agent);
  const stream = send({ ...transcript, messages }, Object.assign(options, { [METERED]: true }));
  void stream.result().then(({ usage, content }) => {
    const tokensIn = (data: unknown[]): number =>
      data.length ? JSON.stringify(data).length / CHARACTERS_PER_TOKEN : 0;
    charge(agent, model, usage, () => [tokensIn(messages), tokensIn(content)]);
  });
  return stream;
}

/** The same for a call that makes images or classifies. */
export async function meteredCall<Result extends { usage?: Usage }>(
  model: Priced,
  signal: AbortSignal | undefined,
  send: () => Promise<Result>,
): Promise<Result> {
  const { agents, budget } = host().engine;
  const agent = agents.of(undefined);
  await budget.check(agent, signal);
  const result = await send();
  charge(agent, model, result.usage);
  return result;
}

/** The same where the stream has to be returned at once. */
export function meteredLazily(
  ...call: Parameters<typeof meteredStream<{ messages: Message[] }>>
): AssistantMessageEventStream {
  return lazyStream(call[0] as Model<Api>, () => meteredStream(...call), undefined, call[2]?.signal);
}
