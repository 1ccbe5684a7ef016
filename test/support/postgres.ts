import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import pg from 'pg';
import { findPostgres } from '../../scripts/bootstrap/test-postgres.cjs';
import { afterwards, scratch, writeFiles } from './home.ts';
import { until } from './until.ts';

const PROGRAMS = findPostgres();
export const NEEDS_POSTGRES =
  PROGRAMS || process.env.CI ? {} : { skip: 'SKIPPED: PostgreSQL with pgvector is not installed' };
export const PASSWORD = 'k7Qw2mZx9LpR4vTn';

/** PostgreSQL refuses to run as root, so root runs it under another name. */
function command(name, ...args) {
  const [file, ...rest] = [
    ...(process.getuid() === 0 ? ['unshare', '--map-user=1000', '--map-group=1000'] : []),
    join(PROGRAMS, name),
    ...args,
  ];
  return [file, rest];
}

async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A real server of the test's own, on loopback, that can be stopped and started again. */
export async function startPostgres(t) {
  const [folder, port] = [scratch(t), await freePort()];
  const data = join(folder, 'data');
  writeFiles(folder, { password: PASSWORD });
  execFileSync(
    ...command(
      'initdb',
      '-D',
      data,
      '-U',
      'tester',
      '-E',
      'UTF8',
      '-A',
      'scram-sha-256',
      '--no-sync',
      `--pwfile=${folder}/password`,
    ),
  );
  const urlOf = (database) => `postgres://tester:${PASSWORD}@127.0.0.1:${port}/${database}`;
  let [server, databases] = [undefined, 0];

  async function query(url, text) {
    const client = new pg.Client(url);
    await client.connect();
    return (await client.query(text).finally(() => client.end())).rows;
  }
  async function start() {
    server = spawn(...command('postgres', '-D', data, '-h', '127.0.0.1', '-p', String(port), '-k', '', '-F'), {
      stdio: 'ignore',
    });
    await until(
      () => query(urlOf('postgres'), 'SELECT 1').catch(() => false),
      () => 'PostgreSQL to start',
    );
  }
  async function stop() {
    if (server.exitCode === null && server.kill('SIGINT')) await once(server, 'exit');
  }
  async function newDatabase() {
    const name = `test${++databases}`;
    await query(urlOf('postgres'), `CREATE DATABASE ${name}`);
    return urlOf(name);
  }
  afterwards(t, stop);
  await start();
  return { start, stop, query, newDatabase };
}
