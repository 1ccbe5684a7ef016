// The process that holds sandbox-runtime and its proxy. The library keeps global state, takes over signals and
// plants files in its working folder, so it gets a process and a folder of its own. It ends when its parent does.
import { rmSync } from 'node:fs';
import { SandboxManager, type SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { messageOf } from '../errors.ts';
import type { Boundary } from './boundary.ts';

export interface Wrapping {
  /** Unguessable: it is all that ties a connection to this command's hosts. */
  id: string;
  command: string;
  shell: string;
  boundary: Boundary;
  hosts: string[];
  sockets: boolean;
}

export type KeeperRequest = { serial: number } & ({ wrap: Wrapping } | { finish: string });
export type KeeperReply = { serial: number } & ({ result: string[] } | { error: string });

const BASE: SandboxRuntimeConfig = {
  network: { allowedDomains: [], deniedDomains: [], allowLocalBinding: true },
  filesystem: { allowWrite: [], denyWrite: [], denyRead: [] },
};

async function start(): Promise<void> {
  if (!SandboxManager.isSupportedPlatform()) throw new Error('this system has none');
  const { errors } = await SandboxManager.checkDependenciesAsync();
  if (errors.length) throw new Error(errors.join('; '));
  await SandboxManager.initialize(BASE);
}

const started = start();
started.catch(() => {});

async function wrap({ id, command, shell, boundary, hosts, sockets }: Wrapping): Promise<string[]> {
  await started;
  const literal = Object.entries(boundary).map(([list, paths]) => [
    list,
    paths.map((path: string) => ({ path, literal: true })),
  ]);
  SandboxManager.updateConfig({ ...BASE, network: { ...BASE.network, allowAllUnixSockets: sockets } });
  SandboxManager.registerCommandNetworkLists(id, { allowedDomains: hosts });
  const filesystem = Object.fromEntries(literal);
  return [await SandboxManager.wrapWithSandbox(command, shell, { filesystem }, undefined, { commandId: id })];
}

/** Gives the hosts that the command was kept from. */
function finish(id: string): string[] {
  const violations = SandboxManager.getSandboxViolationStore().getViolationsForCommand(id);
  SandboxManager.unregisterCommandNetworkLists(id);
  SandboxManager.cleanupAfterCommand();
  return [...new Set(violations.flatMap(({ line }) => /^deny network-outbound (\S+:\d+)/.exec(line)?.[1] ?? []))];
}

async function answer(request: KeeperRequest): Promise<void> {
  const { serial } = request;
  try {
    process.send?.({
      serial,
      result: 'wrap' in request ? await wrap(request.wrap) : finish(request.finish),
    } satisfies KeeperReply);
  } catch (error) {
    process.send?.({ serial, error: messageOf(error) } satisfies KeeperReply);
  }
}

/** One at a time, because whether sockets are allowed is the library's global state. */
let queue = Promise.resolve();

process.on('message', (request: KeeperRequest) => {
  queue = queue.then(() => answer(request));
});

process.once('disconnect', async () => {
  await started.then(() => SandboxManager.reset()).catch(() => {});
  rmSync(process.argv[2] as string, { recursive: true, force: true });
  process.exit();
});
