import { Agent } from '../../agents/agent.ts';
import type { Engine } from '../../engine.ts';
import { HttpError, requestJson } from '../../http/http.ts';
import { cut } from '../../search/excerpt.ts';
import { scrubKeys } from '../../vault/key-patterns.ts';
import { settingWithSecrets } from '../../vault/references.ts';

const LONGEST_INPUT = 6000;
/** What even a model with a window of 512 tokens takes. */
const SHORT_INPUT = 400;
const TOO_LONG = [400, 413, 422, 500];

interface Reply {
  data?: { index?: number; embedding?: unknown }[];
  usage?: { prompt_tokens?: number };
}

function vectorsIn({ data }: Reply, count: number): Float32Array[] {
  const vectors: Float32Array[] = [];
  for (const [position, item] of (Array.isArray(data) ? data : []).entries()) {
    const { index = position, embedding } = Object(item);
    const isVector =
      Array.isArray(embedding) &&
      embedding.every((value) => Number.isFinite(Math.fround(value)) && typeof value === 'number');
    if (isVector && Number.isInteger(index) && index >= 0 && index < count)
      vectors[index] = Float32Array.from(embedding);
  }
  const size = vectors[0]?.length;
  if (!size || vectors.filter(({ length }) => length === size).length !== count) {
    throw new Error('The embeddings endpoint did not answer with one vector for each text.');
  }
  return vectors;
}

/** A vector for each text, from the endpoint in the settings. No secret is sent, and the tokens go in the ledger. */
export async function embed(engine: Engine, texts: string[], signal: AbortSignal): Promise<Float32Array[]> {
  const { secrets, vault, budget, project } = engine;
  const { url, model, key: written } = engine.settings.values.memory.embeddings;
  if (!model) throw new Error('memory.embeddings.model is not set.');
  const key = settingWithSecrets('memory.embeddings.key', written, vault);
  secrets.learn('EMBEDDINGS_KEY', key);
  const payer = new Agent(engine, { name: 'embeddings', cwd: project.cwd });
  await budget.refuseAtCap(payer);
  const safe = texts.map((text) => scrubKeys(secrets.fresh().text(text.toWellFormed())));
  const send = (length: number): Promise<unknown> =>
    requestJson({
      service: 'The embeddings endpoint',
      url: url.replace(/(\/embeddings)?\/*(?=\?|$)/, '/embeddings'),
      headers: key ? { authorization: `Bearer ${key}` } : {},
      json: { model, input: safe.map((text) => cut(text, 0, length)), encoding_format: 'float' },
      ...{ signal, retries: 2, proxy: project.proxy },
    });
  const reply: Reply = Object(
    await send(LONGEST_INPUT).catch((error) => {
      const mayBeTooLong =
        error instanceof HttpError &&
        TOO_LONG.includes(error.status) &&
        safe.some(({ length }) => length > SHORT_INPUT);
      if (!mayBeTooLong) throw error;
      return send(SHORT_INPUT);
    }),
  );
  const input = Math.ceil(Number(reply.usage?.prompt_tokens) || safe.join('').length / 4);
  await budget.charge(payer, {
    model: `embeddings/${model}`,
    input,
    output: 0,
    cacheRead: 0,
    cacheWrite: 0,
    usd: undefined,
  });
  return vectorsIn(reply, texts.length);
}
