import { cpus, freemem, loadavg, totalmem } from 'node:os';
import { Emitter, type Feed, feed } from '../feeds/feed.ts';

export const SAMPLE_MS = 2000;
/** CPU use is a difference between two counts, so even the first figure takes a moment. */
const FIRST_SAMPLE_MS = 250;
const HISTORY = 150;

export interface HostSample {
  /** Percent of all cores. */
  cpu: number;
  /** Percent of memory that programs cannot have without swapping. */
  memory: number;
  /** The one-minute load average. */
  load: number;
}

export interface HostReading {
  /** Oldest first; empty until the first sample. */
  history: HostSample[];
  cores: number;
  memoryTotal: number;
  /** Over 1, 5 and 15 minutes. */
  load: number[];
}

interface CpuTimes {
  cores: number;
  idle: number;
  total: number;
}

function cpuTimes(): CpuTimes {
  const sum = { cores: 0, idle: 0, total: 0 };
  for (const { times } of cpus()) {
    sum.cores += 1;
    sum.idle += times.idle;
    sum.total += times.user + times.nice + times.sys + times.irq + times.idle;
  }
  return sum;
}

/** Samples the machine, but only while its feed has a reader. */
export class HostMonitor {
  readonly #sampled = new Emitter();
  #reading: HostReading = { history: [], cores: 0, memoryTotal: 0, load: [] };
  #readers = 0;
  #timer: NodeJS.Timeout | undefined;

  readonly feed: Feed<HostReading> = feed((changed) => {
    if (this.#readers++ === 0) this.#sampleAfter(FIRST_SAMPLE_MS, cpuTimes());
    const unwatch = this.#sampled.on(changed);
    return {
      read: () => this.#reading,
      stop: () => {
        unwatch();
        if (--this.#readers > 0) return;
        clearTimeout(this.#timer);
        // A chart that joined the samples on either side of a gap would mislead.
        this.#reading = { ...this.#reading, history: [] };
      },
    };
  });

  #sampleAfter(delay: number, before: CpuTimes): void {
    this.#timer = setTimeout(() => {
      const now = cpuTimes();
      const [load, memoryTotal, elapsed] = [loadavg(), totalmem(), now.total - before.total];
      const sample = {
        cpu: elapsed > 0 ? Math.max(0, 100 * (1 - (now.idle - before.idle) / elapsed)) : 0,
        memory: 100 * (1 - freemem() / memoryTotal),
        load: load[0] ?? 0,
      };
      const history = [...this.#reading.history, sample].slice(-HISTORY);
      this.#reading = { history, cores: now.cores, memoryTotal, load };
      this.#sampleAfter(SAMPLE_MS, now);
      this.#sampled.emit();
    }, delay).unref();
  }
}
