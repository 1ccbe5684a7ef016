import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

// A scripted model on loopback, speaking OpenAI's Chat Completions. A reply is a generator of deltas.

export const says = (text) =>
  function* () {
    yield { content: text };
  };

export const streams = (pieces, everyMs = 2) =>
  async function* () {
    for (const content of pieces) {
      yield { content };
      await sleep(everyMs);
    }
  };

let lastCall = 0;

export const calls = (name, input) =>
  function* () {
    const call = { name, arguments: JSON.stringify(input) };
    yield { tool_calls: [{ index: 0, id: `call_${++lastCall}`, type: 'function', function: call }] };
  };

/** Several calls in one message, which Pi runs at once. */
export const callsTogether = (...list) =>
  function* () {
    for (const [index, [name, input]] of list.entries()) {
      const call = { name, arguments: JSON.stringify(input) };
      yield { tool_calls: [{ index, id: `call_${++lastCall}`, type: 'function', function: call }] };
    }
  };

export const runs = (command) => calls('bash', { command });

/** Loads a tool that is not in the prompt, and calls it. */
export const findsAndCalls = (name, input) => [calls('tool_search', { query: name }), calls(name, input)];

/** A reply that waits until `release` is called. */
export function held(before, after) {
  const { promise, resolve } = Promise.withResolvers();
  async function* reply() {
    yield { content: before };
    await promise;
    yield { content: after };
  }
  return Object.assign(reply, { release: resolve });
}

export const neverStops = () =>
  async function* () {
    for (let line = 1; line < 100_000; line++) {
      yield { content: `endless line ${line}\n\n` };
      await sleep(5);
    }
  };

export const CUT = Symbol('the connection drops here');

const textOf = ({ content }) =>
  Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : (content ?? '');

export async function startModel(replies = [], { server = createServer(), chunked = true } = {}) {
  const queue = [...replies];
  const requests = [];
  const scripts = new Map();
  server.on('request', async (request, response) => {
    const body = await json(request);
    const texts = (role) => body.messages.filter((message) => message.role === role).map(textOf);
    const script = scripts.get(texts('user')[0]);
    const asked = {
      body,
      bytes: Number(request.headers['content-length']),
      prompts: texts('user'),
      results: texts('tool'),
      tools: (body.tools ?? []).map((tool) => tool.function.name),
    };
    for (const list of [requests, script?.requests]) list?.push(asked);
    const reply = (script?.queue ?? queue).shift() ?? says('(The script has no more replies.)');
    const base = { id: 'chatcmpl-1', object: 'chat.completion.chunk', created: 1, model: body.model };
    const send = (fields) => response.write(`data: ${JSON.stringify({ ...base, ...fields })}\n\n`);
    let finish_reason = 'stop';
    response.useChunkedEncodingByDefault = chunked;
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    send({ choices: [{ index: 0, delta: { role: 'assistant', content: '' }, finish_reason: null }] });
    for await (const delta of reply(asked)) {
      if (response.destroyed) return;
      if (delta === CUT) return void response.socket.end();
      if (delta.tool_calls) finish_reason = 'tool_calls';
      send({ choices: [{ index: 0, delta, finish_reason: null }] });
    }
    send({ choices: [{ index: 0, delta: {}, finish_reason }] });
    send({ choices: [], usage: { prompt_tokens: 100, completion_tokens: 20, total_tokens: 120 } });
    response.end('data: [DONE]\n\n');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    port: server.address().port,
    requests,
    add: (...more) => queue.push(...more),
    /** The replies for the agent whose task is exactly this. Gives that agent's requests, as they come. */
    forTask(task, ...replies) {
      scripts.set(task, { queue: replies, requests: [] });
      return scripts.get(task).requests;
    },
    close: () => server.close().closeAllConnections(),
  };
}
