import { once } from 'node:events';
import { connect } from 'node:net';
import { isAlive, listProcesses } from '../../src/engine/processes/process-table.ts';
import { until } from './until.ts';

/** A shell whose grandchild listens, ignores SIGTERM and, with `detached`, leaves the process group. */
export const STUBBORN_SERVER = {
  'server.cjs': `
    process.on('SIGTERM', () => {});
    const server = require('node:net').createServer((socket) => socket.end()).listen(0, '127.0.0.1', () => {
      require('node:fs').writeFileSync('server.json', JSON.stringify({ pid: process.pid, port: server.address().port }));
      console.log('listening on http://localhost:' + server.address().port);
    });
    setTimeout(() => process.exit(), 120000);`,
  'daemon.cjs': `require('node:child_process').spawn(process.execPath, ['server.cjs'], { detached: true, stdio: 'ignore' }).unref();`,
};

export async function isListening(port) {
  const socket = connect(port, '127.0.0.1');
  return once(socket, 'connect').then(
    () => Boolean(socket.destroy()),
    () => false,
  );
}

export async function stubbornServer(home) {
  const { pid, port } = JSON.parse(
    await until(() => home.read('server.json').endsWith('}') && home.read('server.json')),
  );
  const [entry] = listProcesses(pid);
  return { pid, port, isAlive: () => isAlive(entry) };
}

export const isRunning = (pid) => listProcesses(pid).length > 0;
export const childrenOf = (pid) => listProcesses().filter(({ parent }) => parent === pid);
