import { setImmediate as breathe } from 'node:timers/promises';
import type { Cockpit } from '../cockpit.ts';
import type { Desk } from '../desk.ts';

/** Loads Ink, React and the panes, with a turn for the keyboard between them. */
export async function loadDesk(cockpit: Cockpit): Promise<Desk> {
  await (await import('./yoga.ts')).load();
  await breathe();
  await import('./surface.tsx');
  await breathe();
  const { Desk } = await import('../desk.ts');
  await breathe();
  return new Desk(cockpit);
}
