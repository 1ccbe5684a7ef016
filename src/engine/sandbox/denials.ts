import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Rule } from '../asks/ask.ts';
import { expandHome, realPath, shortPath } from '../folders.ts';
import { type Boundary, mayWrite } from './boundary.ts';

/** How the rules that open the sandbox begin. */
export const GRANTS = { host: 'sandbox host ', write: 'sandbox write ', sockets: 'sandbox sockets' } as const;

const WRITE_REFUSED = /read-only file system|\bEROFS\b|operation not permitted|device or resource busy/i;
const SOCKET_REFUSED = /(listen|connect) EPERM|(socket|\.sock\b).*not permitted|^PermissionError: \[Errno 1\][^:]*$/im;
const LOOPBACK_REFUSED = /(localhost|127\.0\.0\.1).*(refused|n't connect|not connect)|ECONNREFUSED (127\.0\.0\.1|::1)/i;
const PATH = /['"‘`]([^'"‘’`\n]+)['"’`]|(?:^|[\s:])((?:\.\.|~)?\/[^:'"]*[^\s:'"])|(?<=\s)([\w.][^\s:'"]*)(?=: )/g;
const MOST_LINES = 20;

const WRITABLE = 'This ran in a sandbox, which can write only in the working folder, $TMPDIR and package caches.';
const OWN_NETWORK =
  'In the sandbox each command has a loopback of its own, so it cannot reach a server that another command or the user started.';

export interface Denial {
  /** For the model and the person. Empty if the sandbox had no part in what happened. */
  told: string;
  /** What would have to be opened. */
  grants: Rule[];
}

export interface Aftermath {
  output: string;
  cwd: string;
  root: string;
  /** Those that the proxy turned away. */
  hosts: string[];
  boundary: Boundary;
}

function pathIn(line: string, cwd: string): string[] {
  // The program's own name comes first, and where two paths are named, the second is the one written.
  const [, quoted, absolute, relative] = [...line.replace(/^\S+: /, ': ').matchAll(PATH)].at(-1) ?? [];
  const path = quoted ?? absolute ?? relative;
  return path ? [realPath(resolve(cwd, expandHome(path)))] : [];
}

/** What has to be opened for a path to be written: itself, or the folder that it would be made in. */
const nearestExisting = (path: string): string => (existsSync(path) ? path : nearestExisting(dirname(path)));

/** What the sandbox stopped. Of files and sockets the system tells only the command, so its complaints are read. */
export function denialIn({ output, cwd, root, hosts, boundary }: Aftermath): Denial {
  const complaints = output.split('\n').filter((line) => WRITE_REFUSED.test(line) && !SOCKET_REFUSED.test(line));
  const named = complaints.slice(-MOST_LINES).flatMap((line) => pathIn(line, cwd));
  const paths = [...new Set(named)].filter((path) => !mayWrite(path, boundary));
  const openable = new Set(
    paths.filter((path) => mayWrite(path, { ...boundary, allowWrite: ['/'] })).map(nearestExisting),
  );
  const wantsSockets = SOCKET_REFUSED.test(output);
  const stopped = [
    ...hosts.map((host) => `reaching ${host}`),
    ...paths.map((path) => `writing ${shortPath(path, root)}`),
    ...(wantsSockets ? ['using a Unix socket'] : []),
  ];
  const told = [
    ...(stopped.length ? [`The sandbox kept this command from ${stopped.join(' and ')}.`] : []),
    ...(paths.length && !openable.size ? ['That write cannot be allowed: leave it for the user.'] : []),
    ...(complaints.length && !paths.length ? [WRITABLE] : []),
    ...(process.platform === 'linux' && LOOPBACK_REFUSED.test(output) ? [OWN_NETWORK] : []),
  ];
  const grant = (text: string, power: string): Rule => ({ text, risk: `A yes lets the agent ${power}.` });
  const grants = [
    ...hosts.map((host) => grant(GRANTS.host + host, `reach ${host}`)),
    ...Array.from(openable, (path) => grant(GRANTS.write + path, `write anything at ${shortPath(path, root)}`)),
    ...(wantsSockets ? [grant(GRANTS.sockets, "use any Unix socket, Docker's and your SSH agent's too")] : []),
  ];
  return { told: told.join(' '), grants };
}
