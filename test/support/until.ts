import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = Number(process.env.TEST_PATIENCE_MS ?? 30_000);

/** Gives the first truthy result of `check`. `what` says, on giving up, what never happened. */
export async function until(check, what: () => string = () => String(check)) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(10)) {
    const result = await check();
    if (result) return result;
  }
  throw new Error(`Gave up waiting for ${what()}`);
}
