/** The work's result, or undefined if it takes longer than this. The work goes on. */
export function within<Result>(ms: number, work: Promise<Result>, signal?: AbortSignal): Promise<Result | undefined> {
  return new Promise((resolve, reject) => {
    const timer = Number.isFinite(ms) ? setTimeout(resolve, ms, undefined) : undefined;
    const stop = (): void => reject(signal?.reason);
    signal?.addEventListener('abort', stop);
    void work.then(resolve, reject).finally(() => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', stop);
    });
  });
}

/** Runs some work one at a time. Calls that come meanwhile share the one run that follows. */
export function inTurns<Result>(work: () => Promise<Result>): () => Promise<Result> {
  let last: Promise<unknown> = Promise.resolve();
  let next: Promise<Result> | undefined;
  return () => {
    next ??= last.then(() => {
      next = undefined;
      return work();
    });
    last = next.catch(() => {});
    return next;
  };
}
