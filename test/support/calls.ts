import assert from 'node:assert/strict';
import { createInterface } from 'node:readline';
import { says } from './model.ts';
import { until } from './until.ts';

/** Has the model make these calls under `-p`, where nobody can be asked. Gives what it was told of each. */
export async function unattended(home, replies, args = []) {
  home.model.add(...replies, says('Finished.'));
  const { stdout, stderr } = await home.run([...args, '-p', 'go']);
  assert.equal(stdout, 'Finished.\n', stderr);
  assert.doesNotMatch(stderr, /Undo cannot|not being recorded/);
  return home.model.requests.at(-1).results;
}

/** One `custom-pi call -`, kept open, as another front end would use the engine. */
export function frontEnd(home, where = {}) {
  const child = home.start(['call', '-'], where);
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  async function call(action, input = {}) {
    child.stdin.write(`${JSON.stringify({ action, input })}\n`);
    const { ok, result, error } = JSON.parse((await lines.next()).value);
    if (!ok) throw new Error(error);
    return result;
  }
  const lane = async (id) => (await call('agent_list')).items.find((one) => one.id === id);
  return {
    child,
    call,
    lane,
    nextAsk: () =>
      until(
        async () => (await call('ask_list')).items[0],
        () => 'an ask',
      ),
    /** Starts a headless agent with its own script. `ended` gives its summary, with what it was told of each call. */
    async start(task, replies, options = {}) {
      const requests = home.model.forTask(task, ...replies, says('Finished.'));
      const { id } = await call('agent_start', { task, ...options });
      let last = { state: '' };
      const isOver = async () => {
        last = await lane(id);
        return !/running|waiting/.test(last.state);
      };
      const ended = async () => {
        await until(isOver, () => `${id} to end: ${JSON.stringify(last)} ${requests.at(-1)?.results}`);
        return { ...last, results: requests.at(-1)?.results };
      };
      return { id, requests, ended };
    },
  };
}
