const { spawn } = require('node:child_process');

/** @type {NodeJS.Signals[]} */
const FORWARDED = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'];

/**
 * Runs this script again under `node` and ends as it ends. PATH is left alone, so the user's
 * commands keep the user's Node.
 * @param {string} node
 */
function relaunch(node) {
  const child = spawn(node, process.argv.slice(1), { stdio: ['inherit', 'inherit', 'inherit', 'ipc'] });
  let listens = false;
  child.on('message', () => {
    listens = true;
  });
  for (const signal of FORWARDED)
    process.on(signal, () => (listens ? child.send(signal, () => {}) : child.kill(signal)));
  child.on('error', (error) => {
    console.error(`custom-pi: cannot run ${node}: ${error.message}`);
    process.exit(1);
  });
  child.on('exit', (code, signal) => {
    if (!signal) process.exit(code ?? 1);
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  });
}

/** The relaunched program's side: it takes the launcher's signals, and ends if the launcher is killed outright. */
function followLauncher() {
  // A signal to the whole process group comes both ways, and Pi takes a second one as an order to stop at once.
  const received = new Set();
  for (const signal of FORWARDED) {
    process.prependOnceListener(signal, () => {
      received.add(signal);
      if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
    });
  }
  process.on('message', (signal) => {
    setTimeout(() => received.delete(signal) || process.kill(process.pid, String(signal)), 50);
  });
  process.once('disconnect', () => process.kill(process.pid, 'SIGHUP'));
  process.send?.('listening');
  process.channel?.unref();
}

module.exports = { relaunch, followLauncher };
