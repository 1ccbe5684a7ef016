export type Stop = () => void;

/** Receives a feed's values. While a promise that it returned is pending, changes pile up into one. */
export type Reader<Value> = (value: Value) => unknown;

/** An observable view of some state. */
export interface Feed<Value> {
  /** Delivers the present value, then the latest one after each change, at most once every `paceMs`. */
  subscribe(reader: Reader<Value>, paceMs?: number): Stop;
}

/** One subscription's link to the state. Nothing is watched or read while nobody subscribes. */
export interface Source<Value> {
  read(): Value;
  stop: Stop;
}

const DEFAULT_PACE_MS = 100;

export function feed<Value>(open: (changed: () => void) => Source<Value>): Feed<Value> {
  return {
    subscribe(reader, paceMs = DEFAULT_PACE_MS) {
      let state: 'busy' | 'waiting' | 'stopped' = 'busy';
      let stale = false;
      let deliveredAt = 0;
      let timer: NodeJS.Timeout | undefined;

      const schedule = (): void => {
        if (state !== 'waiting' || !stale) return;
        state = 'busy';
        timer = setTimeout(deliver, Math.max(0, deliveredAt + paceMs - performance.now())).unref();
      };
      const rest = (): void => {
        if (state === 'busy') state = 'waiting';
        schedule();
      };
      const deliver = (): void => {
        stale = false;
        deliveredAt = performance.now();
        const reading = reader(source.read());
        if (reading instanceof Promise) void reading.finally(rest);
        else rest();
      };

      const source = open(() => {
        stale = true;
        schedule();
      });
      deliver();
      return () => {
        if (state !== 'stopped') source.stop();
        state = 'stopped';
        clearTimeout(timer);
      };
    },
  };
}

/** Tells listeners that something happened. */
export class Emitter<Event = void> {
  readonly #listeners = new Set<(event: Event) => void>();

  on(listener: (event: Event) => void): Stop {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  emit(event: Event): void {
    for (const listener of this.#listeners) listener(event);
  }
}
