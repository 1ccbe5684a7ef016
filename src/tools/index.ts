import type { Action } from '../engine/actions/action.ts';
import { bg_kill, bg_list, bg_start, bg_status } from './background.ts';
import { doctor } from './doctor/doctor.ts';

const declared = { bg_start, bg_status, bg_list, bg_kill, doctor };

type Declared = typeof declared;

declare module '../engine/actions/action.ts' {
  interface Actions extends Declared {}
}

export const ACTIONS: readonly Action[] = Object.values(declared);
