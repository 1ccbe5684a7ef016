import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { afterwards } from './home.ts';

/** Words of one row mean the same to this model. Each other word is a faint direction of its own. */
const MEANINGS = [/\b(car|automobile|vehicle)s?\b/gi, /\b(deploy|release|ship)\w*/gi, /\b(cat|kitten|feline)s?\b/gi];

function vectorOf(text, size, turn) {
  const vector = Array.from({ length: size }, () => 0);
  for (const [index, meaning] of MEANINGS.entries()) vector[index] = 10 * (text.match(meaning)?.length ?? 0);
  for (const word of text.split(/\s+/))
    vector[3 + ([...word].reduce((sum, one) => (sum * 31 + one.codePointAt(0)) % 1009, 0) % (size - 3))] += 1;
  // Each model has a space of its own, so a vector of one means nothing in another's.
  return [...vector.slice(turn), ...vector.slice(0, turn)];
}

/** OpenAI's embeddings API on loopback. `faults` are used up first: each is a status, or a function of the response. */
export async function startEmbeddings(t) {
  const service = {
    url: '',
    requests: [],
    faults: [],
    size: 256,
    inputs: () => service.requests.flatMap(({ input }) => input),
  };
  const server = createServer(async (request, response) => {
    const body = await json(request);
    service.requests.push({ ...body, authorization: request.headers.authorization });
    const fault =
      request.url !== '/v1/embeddings'
        ? 404
        : body.encoding_format !== 'float' || body.input.includes('')
          ? 400
          : service.faults.shift();
    if (typeof fault === 'function') return fault(response);
    if (fault)
      return response.writeHead(fault, { 'retry-after': '0' }).end(JSON.stringify({ error: { message: 'Refused.' } }));
    const data = body.input.map((text, index) => ({
      object: 'embedding',
      index,
      embedding: vectorOf(text, service.size, body.model.length),
    }));
    response.end(
      JSON.stringify({
        object: 'list',
        data: data.reverse(),
        model: body.model,
        usage: { prompt_tokens: 7, total_tokens: 7 },
      }),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterwards(t, () => server.close().closeAllConnections());
  service.url = `http://127.0.0.1:${server.address().port}/v1`;
  return service;
}
