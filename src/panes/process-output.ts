import { useLayoutEffect, useState } from 'react';
import type { OutputArgs } from '../engine/processes/feeds.ts';
import { Transcript } from '../engine/text/transcript.ts';
import { formatBytes } from '../engine/text/units.ts';
import { usePlace } from './kit/surface.ts';

export interface Output {
  lines: readonly string[];
  /** How many earlier lines have been let go. */
  first: number;
  /** Where the rest is, once some output has been skipped. */
  note?: string;
}

/** A stream's lines as a terminal would show them, kept up to date. `cursor` is only where it starts. */
export function useOutput(args: OutputArgs, mostLines: number, paceMs?: number): Output {
  const { client } = usePlace();
  const [output, setOutput] = useState<Output>({ lines: [], first: 0 });
  useLayoutEffect(() => {
    const transcript = new Transcript(mostLines);
    let note: string | undefined;
    return client.feed('process_output', args).subscribe(({ text, skipped }) => {
      if (skipped) {
        note = skipped.note;
        const fresh = transcript.lines.at(-1) ? '\n' : '';
        transcript.write(`\x1b[0m${fresh}\x1b[2m[${formatBytes(skipped.bytes)} not shown]\x1b[0m\n`);
      }
      transcript.write(text);
      const { lines, forgotten } = transcript;
      setOutput({ lines: lines.slice(0, lines.at(-1) ? undefined : -1), first: forgotten, note });
    }, paceMs);
  }, [client, args.id, args.stream]);
  return output;
}
