import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { test } from 'node:test';
import { fromPs, listProcesses, TAG_VARIABLE } from '../../../src/engine/processes/process-table.ts';

test('ps, which macOS relies on, tells the same of a process as this system does', (t) => {
  const env = { PATH: process.env.PATH, [TAG_VARIABLE]: 'a-tag' };
  const child = spawn(process.execPath, ['-e', 'setTimeout(() => {}, 60000)'], {
    env,
    detached: true,
    stdio: 'ignore',
  });
  t.after(() => child.kill());
  for (const entry of [
    fromPs(child.pid)[0],
    fromPs().find(({ pid }) => pid === child.pid),
    listProcesses(child.pid)[0],
  ]) {
    assert.deepEqual([entry.parent, entry.group, entry.variable(TAG_VARIABLE)], [process.pid, child.pid, 'a-tag']);
  }
  assert.equal(fromPs(child.pid)[0].born, fromPs().find(({ pid }) => pid === child.pid).born);
});
