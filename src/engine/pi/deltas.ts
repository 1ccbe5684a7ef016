import type { AssistantMessageEvent } from '@earendil-works/pi-ai';
import { pace } from './pacing.ts';

type Delta = Extract<AssistantMessageEvent, { delta: string }>;

/** Joins the tokens that were read together, so that Pi and each extension handle one update for a frame. */
export class DeltaJoiner {
  readonly #pass: (event: AssistantMessageEvent) => void;
  #held: Delta | undefined;

  constructor(pass: (event: AssistantMessageEvent) => void) {
    this.#pass = pass;
  }

  push(event: AssistantMessageEvent): void {
    const held = this.#held;
    if (!pace.enabled || !('delta' in event)) {
      this.flush();
      this.#pass(event);
    } else if (held?.type === event.type && held.contentIndex === event.contentIndex) {
      this.#held = { ...event, delta: held.delta + event.delta };
    } else {
      this.flush();
      this.#held = event;
      // Runs when the promises that parse this read have all settled.
      process.nextTick(() => this.flush());
    }
  }

  flush(): void {
    const held = this.#held;
    this.#held = undefined;
    if (held) this.#pass(held);
  }
}
