import type { Call } from './inquiry.ts';
import { Options } from './options.ts';
import { derivedFrom, oneOf, renamed, soleUnknown, unknown } from './unknown.ts';

const XARGS_VALUED = '-I -J -n -P -L -d -s -E -a --max-args --max-procs --delimiter --arg-file';
const PARALLEL_VALUED = '-j -P -n -N -I -a -S --jobs --halt --joblog --colsep --timeout';

function itemsOf(input: string | undefined, separator: RegExp): string[] {
  if (input === undefined) return [unknown('{}')];
  if (soleUnknown(input)) return [renamed(input.trim(), '{}')];
  return input
    .split(separator)
    .filter(Boolean)
    .map((item) => item.replace(/^(['"])(.*)\1$/, '$2'));
}

/** The command that `xargs` would make of its input, and the files that it reads instead. */
export function xargsCommand({ args, input }: Call): { words: string[]; files: string[] } {
  const options = new Options(args, XARGS_VALUED, true);
  const command = options.operands.length ? options.operands : ['echo'];
  const slot = options.value('-I -J') ?? (options.has('-i --replace') ? options.value('--replace') || '{}' : undefined);
  const separator = slot || options.has('-0 -d --null') ? /[\n\0]/ : /\s+/;
  const files = options.values('-a --arg-file');
  const items = itemsOf(files.length ? undefined : input, separator);
  if (!slot) return { words: [...command, ...items], files };
  const item = oneOf(slot, items);
  return { words: command.map((word) => word.replaceAll(slot, () => item)), files };
}

/** The line that GNU `parallel` would give to a shell. */
export function parallelLine({ args, input }: Call): string {
  const { operands } = new Options(args, PARALLEL_VALUED, true);
  const at = operands.indexOf(':::');
  const items = at < 0 ? itemsOf(input, /\n/) : operands.slice(at).filter((word) => word !== ':::');
  const line = (at < 0 ? operands : operands.slice(0, at)).join(' ');
  if (!line) return items.join('\n');
  const item = oneOf('{}', items);
  const filled = line.replace(/\{[\d./]*\}/g, (slot) => (slot === '{}' ? item : derivedFrom(item, slot)));
  return filled === line ? `${line} ${item}` : filled;
}
