import { codeOf, messageOf } from '../../errors.ts';

const REST_MS = 5000;

/** Keeps a service that is down from slowing everything that would use it, and says so once. */
export class Outage {
  /** Why it last failed, until it works again. */
  fault: string | undefined;
  readonly #report: (fault: string) => void;
  #failedAt = 0;

  constructor(report: (fault: string) => void) {
    this.#report = report;
  }

  /** Undefined if the work failed, or was not tried because it has only just failed. */
  async attempt<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
    if (this.fault && performance.now() - this.#failedAt < REST_MS) return undefined;
    try {
      const result = await work();
      this.fault = undefined;
      return result;
    } catch (error) {
      const isNews = !this.fault;
      [this.fault, this.#failedAt] = [
        (messageOf(error) || String(codeOf(error))).replace(/\.$/, ''),
        performance.now(),
      ];
      if (isNews) this.#report(this.fault);
      return undefined;
    }
  }
}
