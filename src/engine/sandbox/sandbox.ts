import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, rmdirSync } from 'node:fs';
import { basename } from 'node:path';
import type { Agent } from '../agents/agent.ts';
import type { Engine } from '../engine.ts';
import { messageOf } from '../errors.ts';
import { isInside, shortPath } from '../folders.ts';
import type { Pause, Shown } from '../gate/gate.ts';
import type { Guarded } from '../gate/guarded.ts';
import { shellCommand } from '../pi/shell-command.ts';
import type { Command } from '../processes/group.ts';
import { oneLine } from '../text/escapes.ts';
import { type Boundary, boundaryFor, makeCachesFor, mayRead, mayWrite, ownRegistries } from './boundary.ts';
import { type Denial, denialIn, GRANTS } from './denials.ts';
import type { Wrapping } from './keeper.ts';
import { KeeperLink } from './keeper-link.ts';

export interface Confined {
  command: Command;
  /** Call once it has ended. Gives words for the model if the sandbox stopped something; with `pause`, it asks first. */
  finish?(output: string, pause?: Pause): Promise<string>;
}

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
    const hosts = [...registries, ...ownRegistries(), ...allowed, ...granted(agent, GRANTS.host)];
    makeCachesFor(text);
    const boundary = this.#boundary(agent);
    const { id, command } = await this.#wrap(
      { ...plain, env },
      { boundary: this.#existing(boundary), hosts, sockets: agent.grants.has(GRANTS.sockets) },
    );
    const finish: Confined['finish'] = async (output, asking) => {
      const refusedHosts = (await this.#keeper?.ask({ finish: id }).catch(() => [])) ?? [];
      const denial = denialIn({ output, cwd: plain.cwd, root: agent.root, hosts: refusedHosts, boundary });
      return this.#explain(agent, denial, { detail: text, format: 'command', cwd: plain.cwd }, asking);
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
    const allowed = [this.#link().scratch, ...settings.values.sandbox_allow.write, ...granted(agent, GRANTS.write)];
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

  async #wrap(
    plain: Command,
    limits: Pick<Wrapping, 'boundary' | 'hosts' | 'sockets'>,
  ): Promise<{ id: string; command: Command }> {
    const id = randomBytes(16).toString('base64url');
    const wrap = { id, command: DIRECT + plain.args.at(-1), shell: plain.file, ...limits };
    const [wrapped = ''] = await this.#link().ask({ wrap });
    return { id, command: { ...plain, file: '/bin/sh', args: ['-c', wrapped] } };
  }

  async #tryOut(): Promise<void> {
    const { execa } = await import('execa');
    const { scratch } = this.#link();
    const boundary = { allowWrite: [scratch], denyWrite: [], allowRead: [], denyRead: [] };
    const { id, command } = await this.#wrap(shellCommand('true', scratch), { boundary, hosts: [], sockets: false });
    const { failed, stderr, shortMessage } = await execa(command.file, command.args, {
      ...command,
      reject: false,
      timeout: 20_000,
    });
    await this.#link().ask({ finish: id });
    if (failed) throw new Error(stderr || shortMessage?.split(':')[0]);
  }

  async #explain(agent: Agent, { told, grants }: Denial, shown: Shown, pause: Pause | undefined): Promise<string> {
    if (grants.length === 0 || agent.readOnly) return told;
    if (!pause) return `${told} If you need that, run that part by itself, and the user will be asked.`;
    try {
      const why = [told, ...grants.map(({ risk }) => risk)].join('\n');
      await this.#engine.gate.consent(agent, { why, always: grants, ...shown }, pause);
    } catch (error) {
      return `${told} ${messageOf(error).replace(told, '')}`;
    }
    for (const { text } of grants) agent.grants.add(text);
    return `${told} The user has now allowed that, so run it again.`;
  }
}

const granted = ({ grants }: Agent, kind: string): string[] =>
  [...grants].filter((grant) => grant.startsWith(kind)).map((grant) => grant.slice(kind.length));
