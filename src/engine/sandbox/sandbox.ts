import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, rmdirSync } from 'node:fs';
import { basename } from 'node:path';
import type { Agent } from '../agents/agent.ts';
import type { Rule } from '../asks/ask.ts';
import type { Engine } from '../engine.ts';
import { messageOf } from '../errors.ts';
import { isInside, shortPath } from '../folders.ts';
import type { Pause } from '../gate/gate.ts';
import type { Guarded } from '../gate/guarded.ts';
import { shellCommand } from '../pi/shell-command.ts';
import type { Command } from '../processes/group.ts';
import { oneLine } from '../text/escapes.ts';
import { type Boundary, boundaryFor, makeCachesFor, mayRead, mayWrite, ownRegistries } from './boundary.ts';
import { nearestExisting, refusedPaths } from './denials.ts';
import { KeeperLink } from './keeper-link.ts';

export interface Confined {
  command: Command;
  /** Call once it has ended. Gives words for the model if the sandbox stopped something; with `pause`, it asks first. */
  finish?(output: string, pause?: Pause): Promise<string>;
}

const [HOST, WRITE] = ['sandbox host ', 'sandbox write '];
/** The library also sends private addresses past its proxy, where nothing can reach them or say why. */
const DIRECT = 'export NO_PROXY=localhost,127.0.0.1,::1 no_proxy=localhost,127.0.0.1,::1; ';

export const SANDBOX_REMEDY: string =
  process.platform === 'darwin' ? 'brew install ripgrep' : 'sudo apt install bubblewrap socat ripgrep';

/** Runs agents' commands inside the operating system's sandbox, and turns what it stops into asks. */
export class Sandbox {
  readonly #engine: Engine;
  readonly #madeFolders = new Set<string>();
  #keeper: KeeperLink | undefined;
  #fault: Promise<string | undefined> | undefined;
  /** The runs, and the conversation, that the person has let go on where there is no sandbox. */
  readonly #excused = new WeakSet<Agent>();

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  mayWrite(agent: Agent, path: string): boolean {
    return mayWrite(path, this.#boundary(agent));
  }

  hiddenFrom(agent: Agent, path: string, recursive: boolean): Guarded | undefined {
    const boundary = this.#boundary(agent);
    const below = recursive
      ? boundary.denyRead.find((hidden) => isInside(hidden, path) && existsSync(hidden))
      : undefined;
    const hidden = mayRead(path, boundary) ? below : path;
    return hidden === undefined ? undefined : { path: hidden, what: shortPath(hidden, agent.root) };
  }

  /** Why no sandbox works here, found by running a command in one. */
  fault(): Promise<string | undefined> {
    this.#fault ??= this.#tryOut().then(
      () => undefined,
      (error) => oneLine(messageOf(error)),
    );
    return this.#fault;
  }

  async confine(agent: Agent, plain: Command, pause: Pause): Promise<Confined> {
    const { gate, secrets, settings } = this.#engine;
    const redactor = secrets.fresh();
    const env = Object.fromEntries(
      Object.entries(plain.env).filter(([, value = '']) => redactor.text(value) === value),
    );
    const fault = await this.fault();
    if (fault) {
      const why = `No sandbox works here: ${fault}. Without one, the agent's commands run with all of your rights.`;
      const detail = `To get one: ${SANDBOX_REMEDY}\nTo stop being asked: put "sandbox: off" in custom-pi.yaml`;
      if (!this.#excused.has(agent)) await gate.consent(agent, { why, detail }, pause, 'no sandbox');
      this.#excused.add(agent);
      return { command: { ...plain, env } };
    }

    for (const { text } of await gate.savedRules()) if (text.startsWith('sandbox ')) agent.grants.add(text);
    const text = plain.args.at(-1) ?? '';
    const { registries, hosts: allowed } = settings.values.sandbox_allow;
    const hosts = [...registries, ...ownRegistries(), ...allowed, ...granted(agent, HOST)];
    makeCachesFor(text);
    const boundary = this.#boundary(agent);
    const { id, command } = await this.#wrap({ ...plain, env }, this.#existing(boundary), hosts);
    const finish: Confined['finish'] = async (output, asking) => {
      const refusedHosts = (await this.#keeper?.ask({ finish: id }).catch(() => [])) ?? [];
      const paths = refusedPaths(output, plain.cwd).filter((path) => !mayWrite(path, boundary));
      return this.#explain(agent, { hosts: refusedHosts, paths, boundary, detail: text, cwd: plain.cwd }, asking);
    };
    return { command, finish };
  }

  async close(): Promise<void> {
    await this.#keeper?.close();
    for (const folder of this.#madeFolders) {
      try {
        rmdirSync(folder);
      } catch {
        // The person has put something in it since.
      }
    }
  }

  #boundary(agent: Agent): Boundary {
    const { agentDir, settings } = this.#engine;
    const allowed = [this.#link().scratch, ...settings.values.sandbox_allow.write, ...granted(agent, WRITE)];
    return boundaryFor({ folder: agent.readOnly ? undefined : agent.cwd, root: agent.root, agentDir, allowed });
  }

  /** Linux protects a missing path by planting a file there, which git would see. An empty folder it does not. */
  #existing(boundary: Boundary): Boundary {
    for (const path of boundary.denyWrite) {
      const isOpen = boundary.allowWrite.some((folder) => isInside(path, folder));
      if (basename(path) === '.pi' && isOpen && mkdirSync(path, { recursive: true })) this.#madeFolders.add(path);
    }
    return { ...boundary, denyWrite: boundary.denyWrite.filter(existsSync) };
  }

  #link(): KeeperLink {
    if (!this.#keeper?.isAlive) this.#keeper = new KeeperLink(shellCommand('', '.').env.PATH);
    return this.#keeper;
  }

  async #wrap(plain: Command, boundary: Boundary, hosts: string[]): Promise<{ id: string; command: Command }> {
    const id = randomBytes(16).toString('base64url');
    const wrap = { id, command: DIRECT + plain.args.at(-1), shell: plain.file, boundary, hosts };
    const [wrapped = ''] = await this.#link().ask({ wrap });
    return { id, command: { ...plain, file: '/bin/sh', args: ['-c', wrapped] } };
  }

  async #tryOut(): Promise<void> {
    const { execa } = await import('execa');
    const { scratch } = this.#link();
    const boundary = { allowWrite: [scratch], denyWrite: [], allowRead: [], denyRead: [] };
    const { id, command } = await this.#wrap(shellCommand('true', scratch), boundary, []);
    const { failed, stderr, shortMessage } = await execa(command.file, command.args, {
      ...command,
      reject: false,
      timeout: 20_000,
    });
    await this.#link().ask({ finish: id });
    if (failed) throw new Error(stderr || shortMessage?.split(':')[0]);
  }

  async #explain(
    agent: Agent,
    stopped: { hosts: string[]; paths: string[]; boundary: Boundary; detail: string; cwd: string },
    pause: Pause | undefined,
  ): Promise<string> {
    const { hosts, paths, boundary, detail, cwd } = stopped;
    const name = (path: string): string => shortPath(path, agent.root);
    const what = [...hosts.map((host) => `reaching ${host}`), ...new Set(paths.map((path) => `writing ${name(path)}`))];
    if (what.length === 0) return '';
    const told = `The sandbox kept this command from ${what.join(' and ')}.`;
    const openable = paths.filter((path) => !agent.readOnly && mayWrite(path, { ...boundary, allowWrite: ['/'] }));
    const always: Rule[] = [
      ...hosts.map((host) => ({ text: HOST + host, risk: `It would let the agent reach ${host}.` })),
      ...Array.from(new Set(openable.map(nearestExisting)), (path) => ({
        text: WRITE + path,
        risk: `It would let the agent write anything at ${name(path)}.`,
      })),
    ];
    if (always.length === 0) return `${told} That cannot be allowed.`;
    if (!pause) return `${told} If you need that, run that part by itself, and the user will be asked.`;
    try {
      const why = [told, ...always.map(({ risk }) => risk.replace('It would', 'Allowing it would'))].join('\n');
      await this.#engine.gate.consent(agent, { why, always, detail, format: 'command', cwd }, pause);
    } catch (error) {
      return `${told} ${messageOf(error).replace(told, '')}`;
    }
    for (const { text } of always) agent.grants.add(text);
    return `${told} The user has now allowed that, so run it again.`;
  }
}

const granted = ({ grants }: Agent, kind: string): string[] =>
  [...grants].filter((grant) => grant.startsWith(kind)).map((grant) => grant.slice(kind.length));
