import type { Action } from '../engine/actions/action.ts';
import { agent_list, agent_start, agent_stop, subagent } from './agents.ts';
import { ask_answer, ask_list, ask_user, rule_delete, rule_list } from './asks.ts';
import { bg_kill, bg_list, bg_start, bg_status } from './background.ts';
import { budget_status } from './budget.ts';
import { doctor } from './doctor/doctor.ts';
import { memory_edit, memory_list, memory_search, memory_store } from './memory/records.ts';
import { scratchpad } from './memory/scratchpad.ts';
import { triplet_list, triplet_store } from './memory/triplets.ts';
import { memory_learn, memory_prune, memory_removed, memory_restore, memory_status } from './memory/upkeep.ts';
import { session } from './undo/session.ts';
import { change_diff, change_list, redo, undo } from './undo/undo.ts';
import { vault_delete, vault_get, vault_import, vault_list, vault_set } from './vault.ts';

const declared = {
  ...{ bg_start, bg_status, bg_list, bg_kill },
  ...{ ask_list, ask_answer, ask_user, rule_list, rule_delete },
  ...{ agent_start, agent_list, agent_stop, subagent },
  ...{ undo, redo, change_list, change_diff, session },
  ...{ vault_list, vault_set, vault_get, vault_delete, vault_import },
  ...{ memory_search, memory_store, memory_edit, memory_list, triplet_list, triplet_store, scratchpad },
  ...{ memory_status, memory_learn, memory_prune, memory_removed, memory_restore },
  budget_status,
  doctor,
};

type Declared = typeof declared;

declare module '../engine/actions/action.ts' {
  interface Actions extends Declared {}
}

export const ACTIONS: readonly Action[] = Object.values(declared);
