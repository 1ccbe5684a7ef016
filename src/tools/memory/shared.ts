// What the memory actions share: whose memory a call means, who makes it, and what may not be stored.
import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { Type } from 'typebox';
import type { Call } from '../../engine/actions/action.ts';
import type { Agent } from '../../engine/agents/agent.ts';
import type { Engine } from '../../engine/engine.ts';
import { expandHome } from '../../engine/folders.ts';
import type { Request } from '../../engine/gate/gate.ts';
import { inDays } from '../../engine/memory/drafts.ts';
import type { Draft } from '../../engine/memory/library/library.ts';
import { placeOf } from '../../engine/memory/place.ts';
import { GLOBAL, type Origin, type Place, type Stored } from '../../engine/memory/types.ts';
import { scrubKeys } from '../../engine/vault/key-patterns.ts';

export const kind = 'memory';
export const LONGEST_CONTENT = 20_000;

export const project = Type.Optional(Type.String({ description: '`global`, or a folder; this project by default' }));
export const tags = Type.Optional(
  Type.Array(Type.String({ maxLength: 100 }), { description: 'Labels to filter by', maxItems: 32 }),
);
export const ttlDays = Type.Optional(
  Type.Number({ description: 'Days until it expires', exclusiveMinimum: 0, maximum: 36_500 }),
);

export function placeFor(named: string | undefined, { memory, project: { cwd } }: Engine, agent?: Agent): Place {
  const own = agent && agent.root !== memory.place.root ? placeOf(agent.cwd) : memory.place;
  const name = named?.trim();
  if (!name || name === 'current' || name === basename(own.project)) return own;
  if (name.toLowerCase() === GLOBAL) return { project: GLOBAL, root: own.root };
  const folder = resolve(agent?.cwd ?? cwd, expandHome(name));
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`project must be "global" or a folder, and ${folder} is not one.`);
  return placeOf(folder);
}

export const placeIn = ({ engine, caller }: Call, named?: string): Place =>
  placeFor(named, engine, caller.kind === 'agent' ? caller.agent : undefined);

/** One project's memories stay out of another's, unless the user agrees. */
export function judgeProject({ project: named }: { project?: string }, agent: Agent, engine: Engine): Partial<Request> {
  const { project } = placeFor(named, engine, agent);
  if (project === GLOBAL || project === placeFor(undefined, engine, agent).project) return {};
  return { steps: [{ text: `memory of ${project}`, risk: `It reaches the memories of another project, ${project}.` }] };
}

export function originOf({ caller }: Call): Origin {
  if (caller.kind === 'person') return { by: 'person' };
  const { session, entry } = caller.agent.turn;
  return { by: 'agent', name: caller.agent.name, session: session || undefined, entryId: entry || undefined };
}

export function refuseSecrets({ engine }: Call, ...texts: (string | undefined)[]): void {
  if (texts.every((text = '') => scrubKeys(engine.secrets.fresh().text(text)) === text)) return;
  throw new Error(
    'This looks like it holds a key or a password, so it was not stored. Put the secret in the vault, and store only its name.',
  );
}

/** `validUntil` lasts to the end of that day. */
export function expiryOf(days: number | undefined, validUntil?: string): string | null {
  if (validUntil === undefined) return days ? inDays(days) : null;
  const end = new Date(`${validUntil}T23:59:59.999`);
  if (days) throw new Error('Give ttlDays or valid_until, not both.');
  if (!/^\d{4}-\d\d-\d\d$/.test(validUntil) || end.getDate() !== Number(validUntil.slice(8)))
    throw new Error('valid_until must be a date, such as 2030-01-31.');
  if (end.getTime() < Date.now()) throw new Error(`valid_until is ${validUntil}, which has passed.`);
  return end.toISOString();
}

interface Receipt {
  id: string;
  isNew: boolean;
  superseded: { id: string; text: string }[];
  /** Whether PostgreSQL has it, if there is one. */
  shared?: boolean;
}

export async function keep(call: Call, place: Place, draft: Draft): Promise<Receipt> {
  const { store, memory } = call.engine;
  const [{ fact, isNew, superseded }] = (await store.thread.call('storeFacts', { place, drafts: [draft] })) as [Stored];
  const shared = await memory.changed(place);
  return {
    id: fact.id,
    isNew,
    superseded: superseded.map(({ id, text }) => ({ id, text })),
    ...(fact.kind === 'record' && { shared }),
  };
}

export function describeReceipt({ id, isNew, superseded, shared }: Receipt): string {
  const replaced = superseded.map(({ text }) => ` It replaces ${JSON.stringify(text)}.`).join('');
  return `${isNew ? 'Stored' : 'Known already'} as ${id}.${replaced}${shared === false ? ' PostgreSQL does not have it yet.' : ''}`;
}
