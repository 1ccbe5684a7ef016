import { oneLine } from '../text/escapes.ts';
import { visibleLines } from '../text/transcript.ts';
import { formatBytes, formatDuration, KiB } from '../text/units.ts';
import type { Job, ProcessSummary, StreamName } from './job.ts';
import type { OutputLog } from './output-log.ts';

type TailLimits = Record<StreamName, { bytes: number; lines: number }>;

export const STATUS_TAILS: TailLimits = {
  stdout: { bytes: 16 * KiB, lines: 400 },
  stderr: { bytes: 8 * KiB, lines: 200 },
};
export const COMPLETION_TAILS: TailLimits = {
  stdout: { bytes: 8 * KiB, lines: 40 },
  stderr: { bytes: 4 * KiB, lines: 20 },
};

/** Redraws and colours take many bytes to show few, so more is read than will be kept. */
const READ_AHEAD = 4;

export interface ProcessReport extends ProcessSummary {
  stdout: string;
  stderr: string;
  /** For each stream whose start was left out: where the full log is. */
  truncated: Partial<Record<StreamName, string>>;
}

function tailOf(log: OutputLog, limits: TailLimits[StreamName], reach = READ_AHEAD): { text: string; cut: boolean } {
  const { text, from } = log.read(log.size - reach * limits.bytes);
  const lines = visibleLines(text);
  const last = Buffer.from(lines.slice(-limits.lines).join('\n'));
  const isFull = lines.length > limits.lines || last.length > limits.bytes;
  if (!isFull && from > log.oldest + 3) return tailOf(log, limits, reach * READ_AHEAD);
  const clipped = last.subarray(-limits.bytes).toString();
  // A scrap of a line is noise, but a long line may be all that there is to read.
  const beginsMidLine = last.length > limits.bytes || (from > 0 && !isFull);
  return { text: beginsMidLine ? clipped.replace(/^.{0,200}\n|^\ufffd+/, '') : clipped, cut: isFull || from > 0 };
}

/** Where to find what a tail or a view leaves out. */
export function fullLogNote(log: OutputLog): string {
  const spill = log.spill();
  if ('error' in spill) return `The full log could not be saved: ${spill.error}`;
  return spill.complete ? `Full log: ${spill.path}` : `Its start, up to the size limit, is in ${spill.path}`;
}

export function reportOf(job: Job, limits: TailLimits): ProcessReport {
  const report: ProcessReport = { ...job.summary(), stdout: '', stderr: '', truncated: {} };
  for (const stream of ['stdout', 'stderr'] as const) {
    const { text, cut } = tailOf(job.logs[stream], limits[stream]);
    report[stream] = text;
    if (cut) report.truncated[stream] = fullLogNote(job.logs[stream]);
  }
  return report;
}

/** Such as `running`, `done` or `failed (exit 2)`. */
export function outcomeOf({ state, exitCode, signal }: ProcessSummary): string {
  if (state === 'running' || state === 'killed' || (exitCode === null && !signal)) return state;
  return `${state} (${signal ?? `exit ${exitCode}`})`;
}

export function headlineOf(process: ProcessSummary): string {
  const time = `${process.state === 'running' ? 'for' : 'after'} ${formatDuration(process.durationMs)}`;
  return `${process.id} "${oneLine(process.title)}": ${outcomeOf(process)} ${time}`;
}

export function describeReport(report: ProcessReport): string {
  const streams = (['stdout', 'stderr'] as const).flatMap((stream) => {
    if (!report[stream]) return [];
    const note = report.truncated[stream];
    const heading = note ? `${stream} (truncated: the end of ${formatBytes(report.bytes[stream])}. ${note})` : stream;
    return `${heading}:\n${report[stream]}`;
  });
  return [headlineOf(report), ...(streams.length ? streams : ['No output.'])].join('\n\n');
}
