import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { Emitter, feed } from '../../../src/engine/feeds/feed.ts';
import { until } from '../../support/until.ts';

function counter() {
  const changed = new Emitter();
  const state = { count: 0, watchers: 0 };
  const counts = feed((notify) => {
    state.watchers += 1;
    const unwatch = changed.on(notify);
    const stop = () => {
      state.watchers -= 1;
      unwatch();
    };
    return { read: () => state.count, stop };
  });
  const add = (times) => {
    for (let time = 0; time < times; time++) changed.emit(state.count++);
  };
  return { state, counts, add };
}

test('a reader gets the present value at once, and a burst of changes as one', async () => {
  const { counts, add } = counter();
  const seen = [];
  counts.subscribe((count) => seen.push(count), 1);
  add(1000);
  await until(() => seen.length === 2);
  assert.deepEqual(seen, [0, 1000]);
});

test('a slow reader holds nobody up, and gets the latest when it is ready', async () => {
  const { counts, add } = counter();
  const [slow, quick, busy] = [[], [], Promise.withResolvers()];
  counts.subscribe((count) => slow.push(count) && busy.promise, 1);
  counts.subscribe((count) => quick.push(count), 1);
  for (const total of [1, 2, 3]) {
    add(1);
    await until(() => quick.at(-1) === total);
  }
  busy.resolve();
  await until(() => slow.length === 2);
  assert.deepEqual(slow, [0, 3]);
});

test('once stopped, nothing is watched or delivered', async () => {
  const { counts, add, state } = counter();
  const seen = [];
  const stop = counts.subscribe((count) => seen.push(count), 1);
  add(1);
  stop();
  stop();
  await sleep(20);
  assert.deepEqual([seen, state.watchers], [[0], 0]);
});
