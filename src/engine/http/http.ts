import { setTimeout as sleep } from 'node:timers/promises';
import { EnvHttpProxyAgent, fetch, type Response } from 'undici';
import { codeOf, messageOf } from '../errors.ts';
import { oneLine } from '../text/escapes.ts';
import { formatBytes, MiB } from '../text/units.ts';
import { VERSION } from '../version.ts';

export interface HttpRequest {
  /** What errors call it, such as "The embeddings endpoint". */
  service: string;
  url: string;
  method?: 'GET' | 'POST';
  headers?: Record<string, string>;
  json?: unknown;
  signal?: AbortSignal;
  /** For all attempts together. */
  timeoutMs?: number;
  /** After a 429 or a 5xx. Only for a request that does no harm if it arrives twice. */
  retries?: number;
  mostBytes?: number;
  /** For when the environment names none. */
  proxy?: string;
}

/** The service answered, with a refusal. */
export class HttpError extends Error {
  readonly status: number;

  constructor(message: string, status: number) {
    super(message);
    this.status = status;
  }
}

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 10_000;
const LOOPBACK = 'localhost,127.0.0.1,[::1]';

const dispatchers = new Map<string, EnvHttpProxyAgent>();

function dispatcherFor(proxy = ''): EnvHttpProxyAgent {
  const { http_proxy, HTTP_PROXY, https_proxy, HTTPS_PROXY, no_proxy, NO_PROXY } = process.env;
  const dispatcher =
    dispatchers.get(proxy) ??
    new EnvHttpProxyAgent({
      httpProxy: http_proxy ?? HTTP_PROXY ?? proxy,
      httpsProxy: https_proxy ?? HTTPS_PROXY ?? http_proxy ?? HTTP_PROXY ?? proxy,
      noProxy: (no_proxy ?? NO_PROXY) === '*' ? '*' : [no_proxy ?? NO_PROXY ?? '', LOOPBACK].join(),
    });
  dispatchers.set(proxy, dispatcher);
  return dispatcher;
}

async function textOf({ body }: Response, mostBytes: number): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > mostBytes) throw new Error(`its answer is larger than ${formatBytes(mostBytes)}`);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

function pauseAfter({ headers }: Response, attempt: number): number {
  const asked = headers.get('retry-after') ?? '';
  return (/^\d+$/.test(asked) ? Number(asked) * 1000 : Date.parse(asked) - Date.now()) || FIRST_PAUSE_MS * 2 ** attempt;
}

/** The one way to an outside service. Errors name the service and its host, and never the path, which may hold a key. */
export async function requestJson(request: HttpRequest): Promise<unknown> {
  const { service, json, timeoutMs = 30_000, retries = 0, mostBytes = 64 * MiB } = request;
  const url = URL.parse(request.url);
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Error(`${service} needs an address that starts with http:// or https://.`);
  if (url.username || url.password) throw new Error(`${service} cannot have a login in its address.`);
  const who = `${service} at ${url.host}`;
  const timeout = AbortSignal.timeout(timeoutMs);
  const signal = AbortSignal.any([timeout, ...(request.signal ? [request.signal] : [])]);
  const headers = {
    'user-agent': `custom-pi/${VERSION}`,
    accept: 'application/json',
    ...(json !== undefined && { 'content-type': 'application/json' }),
    ...request.headers,
  };
  const method = request.method ?? (json === undefined ? 'GET' : 'POST');
  try {
    for (let attempt = 0; ; attempt++) {
      const response = await fetch(url, {
        method,
        headers,
        body: JSON.stringify(json),
        signal,
        dispatcher: dispatcherFor(request.proxy),
      });
      const [text, pause] = [await textOf(response, mostBytes), pauseAfter(response, attempt)];
      if (response.ok) return JSON.parse(text);
      if (attempt >= retries || (response.status !== 429 && response.status < 500) || pause > LONGEST_PAUSE_MS) {
        throw new HttpError(`${who} answered ${response.status}: ${oneLine(text.slice(0, 300))}`, response.status);
      }
      await sleep(Math.max(0, pause), undefined, { signal });
    }
  } catch (error) {
    request.signal?.throwIfAborted();
    if (error instanceof HttpError) throw error;
    if (timeout.aborted) throw new Error(`${who} did not answer within ${timeoutMs / 1000} s.`);
    const cause = (error as Error).cause ?? error;
    throw new Error(
      error instanceof SyntaxError
        ? `${who} did not answer with JSON.`
        : `${who} failed: ${messageOf(cause) || codeOf(cause)}`,
    );
  }
}
