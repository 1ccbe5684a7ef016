import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { MiB } from '../text/units.ts';

/** Every supervised process, and all that it starts, carries its group's tag in this variable. */
export const TAG_VARIABLE = 'CUSTOM_PI_PROCESS';

/** A live process. Zombies are left out: they hold no port, and no signal can end them. */
export interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
  /** When it started. With the pid it names one process for good, whereas a pid alone is reused. */
  born: string;
  hasTerminal: boolean;
  /** The value of a variable that it was started with, up to the first space. */
  variable(name: string): string | undefined;
}

const valueIn = (environment: string, name: string): string | undefined =>
  new RegExp(`(?:^|[\\0 ])${name}=([^\\0 ]+)`).exec(environment)?.[1];

function readProc(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    return ''; // It has just ended, or it is another user's.
  }
}

export function fromProc(pid?: number): ProcessEntry[] {
  const pids = pid ? [pid] : readdirSync('/proc').map(Number).filter(Boolean);
  return pids.flatMap((pid) => {
    const stat = readProc(pid, 'stat');
    const fields = stat.slice(stat.lastIndexOf(') ') + 2).split(' ');
    if (!stat || fields[0] === 'Z' || fields[0] === 'X') return [];
    const [parent, group, born = ''] = [Number(fields[1]), Number(fields[2]), fields[19]];
    return {
      pid,
      parent,
      group,
      born,
      hasTerminal: fields[4] !== '0',
      variable: (name: string) => valueIn(readProc(pid, 'environ'), name),
    };
  });
}

export function fromPs(pid?: number): ProcessEntry[] {
  const which = pid ? ['eww', '-p', String(pid)] : ['axeww'];
  let listing: string;
  try {
    listing = execFileSync('ps', [...which, '-o', 'pid=,ppid=,pgid=,stat=,tty=,lstart=,command='], {
      env: { PATH: '/bin:/usr/bin', LC_ALL: 'C', TZ: 'UTC' },
      encoding: 'latin1',
      maxBuffer: 256 * MiB,
    });
  } catch {
    return []; // ps fails when nothing matches.
  }
  return Array.from(listing.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ]\S* +(\S+) +(\S+(?: +\S+){4}) (.*)$/gm), (row) => {
    const [, pid, parent, group, terminal = '', born = '', command = ''] = row;
    const hasTerminal = !terminal.startsWith('?');
    return {
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      born,
      hasTerminal,
      variable: (name: string) => valueIn(command, name),
    };
  });
}

/** The machine's live processes, or just the one with this pid. */
export const listProcesses: (pid?: number) => ProcessEntry[] = process.platform === 'linux' ? fromProc : fromPs;

export const bornAt = (pid: number): string => listProcesses(pid)[0]?.born ?? '';

export const isAlive = ({ pid, born }: { pid: number; born: string }): boolean => born !== '' && bornAt(pid) === born;

let owner: string | undefined;

/** This process, named so that no later one can be taken for it. */
export function thisOwner(): string {
  owner ??= `${process.pid} ${bornAt(process.pid)}`;
  return owner;
}

export const isLiveOwner = (name: string): boolean =>
  isAlive({ pid: Number.parseInt(name, 10) || -1, born: name.slice(name.indexOf(' ') + 1) });
