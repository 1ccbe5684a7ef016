// For what Pi cuts, previews or saves before a tool has returned. Half of a secret would no longer be known.
import type { Sink } from '../processes/pipe.ts';
import { type RedactingSink, redacting } from '../vault/redactor.ts';
import { host } from './host.ts';

export function redacted<Data>(data: Data): Data {
  const redactor = host().engine.secrets.known();
  return (data instanceof Uint8Array ? redactor.bytes(Buffer.from(data), false).safe : redactor.data(data)) as Data;
}

export function redactingSink(sink: Sink): RedactingSink {
  const { secrets } = host().engine;
  secrets.fresh();
  return redacting(() => secrets.known(), sink);
}
