import type { Client } from '../../engine/client.ts';
import { messageOf } from '../../engine/errors.ts';
import { LineSplitter } from '../../engine/text/line-splitter.ts';
import { MiB } from '../../engine/text/units.ts';
import { USAGE } from './usage.ts';

const LONGEST_REQUEST = 16 * MiB;

/** Resolves once written, so that a slow reader holds the next call back. */
export function printJson(value: unknown): Promise<void> {
  // JSON leaves these as they are, but some terminals obey them and some readers end a line there.
  const line = JSON.stringify(value ?? null).replace(
    /[\x7f-\x9f\u2028\u2029]/g,
    (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  return new Promise((resolve) => process.stdout.write(`${line}\n`, () => resolve()));
}

function parse(text: string, what: string): unknown {
  if (text.length > LONGEST_REQUEST) throw new Error(`${what} is longer than 16 MiB.`);
  try {
    // `trim` also takes a byte order mark.
    return JSON.parse(text.trim());
  } catch (error) {
    throw new Error(`${what} is not valid JSON: ${messageOf(error)}`);
  }
}

function requestOn(line: string, number: number): { action: string; input: unknown } {
  const { action, input, ...others } = Object(parse(line, `Line ${number}`));
  if (typeof action !== 'string') throw new Error(`Line ${number} must look like {"action": "NAME", "input": {}}.`);
  const [stray] = Object.keys(others);
  if (stray && input === undefined) throw new Error(`Line ${number} has "${stray}", which belongs inside "input".`);
  return { action, input: input ?? {} };
}

async function* inputLines(): AsyncGenerator<string> {
  const splitter = new LineSplitter();
  for await (const chunk of process.stdin) yield* splitter.decode(chunk);
  yield* splitter.flush();
}

async function callEachLine(client: Client, signal: AbortSignal): Promise<number> {
  let number = 0;
  for await (const line of inputLines()) {
    number += 1;
    if (!line.trim()) continue;
    try {
      const { action, input } = requestOn(line, number);
      await printJson({ ok: true, result: await client.call(action, input, { signal }) });
    } catch (error) {
      await printJson({ ok: false, error: messageOf(error) });
    }
  }
  return 0;
}

/** `custom-pi call`. Gives the exit code. */
export async function call(client: Client, [name, json, ...extra]: string[], signal: AbortSignal): Promise<number> {
  if (!name) throw new Error(`call needs an action's name.\n\n${USAGE}`);
  if (extra.length) throw new Error('call takes one JSON argument. Put it in single quotes, as in \'{"id": "bt-1"}\'.');
  if (name === '-') return callEachLine(client, signal);
  if (name === '--list') {
    await printJson(client.actions.map(({ name, description, input, risk }) => ({ name, description, input, risk })));
    return 0;
  }
  const progress = process.stderr.isTTY ? console.error : undefined;
  await printJson(await client.call(name, json?.trim() ? parse(json, 'The input') : {}, { signal, progress }));
  return 0;
}
