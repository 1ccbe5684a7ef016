import type { Stop } from './feeds/feed.ts';

/** Trouble in the background that the person should hear of. It waits if nobody is listening just now. */
export class Warnings {
  readonly #waiting: string[] = [];
  #listener: ((message: string) => void) | undefined;

  on(listener: (message: string) => void): Stop {
    this.#listener = listener;
    for (const message of this.#waiting.splice(0)) listener(message);
    return () => {
      if (this.#listener === listener) this.#listener = undefined;
    };
  }

  add(message: string): void {
    if (this.#listener) this.#listener(message);
    else this.#waiting.push(message);
  }
}
