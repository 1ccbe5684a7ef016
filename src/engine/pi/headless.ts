import type { AgentSession } from '@earendil-works/pi-coding-agent';
import { DefaultResourceLoader } from '@pi/core/resource-loader.js';
import { createAgentSession } from '@pi/core/sdk.js';
import { SessionManager } from '@pi/core/session-manager.js';
import { SettingsManager } from '@pi/core/settings-manager.js';
import type { Agent } from '../agents/agent.ts';
import type { Assignment } from '../agents/lane.ts';
import { toolOf } from '../agents/tools.ts';
import type { Engine } from '../engine.ts';
import { soulOf } from '../memory/soul.ts';
import { modelsOf } from './runtime.ts';

const READING = ['read', 'grep', 'find', 'ls', 'bash', 'ask_user', 'memory_search'];
const CHANGING = ['edit', 'write', 'bg_start', 'bg_status', 'bg_list', 'bg_kill', 'vault_list'];
/** A lane has these only if they are asked for by name. */
const EXTRA = [
  'vault_get',
  'vault_set',
  'vault_import',
  'memory_store',
  'memory_edit',
  'triplet_store',
  'triplet_list',
];

const BRIEF = `You work alone on one task, and nobody reads along. If you cannot go on without a decision, use ask_user. \
No notice comes when a background process ends, so check bg_status. Your last message is your whole report: say what you did, what you checked, and what is left.`;
const SANDBOXED = `Your commands run in a sandbox. They can write in the working folder and in $TMPDIR, and reach package \
registries. Each command has a network of its own, so start a server and its client in one command.`;

/** A Pi session for a lane: the user's model, settings, skills and context files, and no extensions. */
export async function openHeadless(engine: Engine, agent: Agent, assignment: Assignment): Promise<AgentSession> {
  const { agentDir, project } = engine;
  const { cwd } = agent;
  const known = [...READING, ...CHANGING, ...EXTRA];
  const tools = assignment.tools ?? (agent.readOnly ? READING : [...READING, ...CHANGING]);
  const unknown = tools.find((tool) => !known.includes(tool));
  if (unknown) throw new Error(`An agent has no tool named "${unknown}". It can have: ${known.join(', ')}.`);

  const conversation = engine.agents.conversation?.session;
  const { users, modelRuntime, chosen } = await modelsOf(engine, assignment.model);

  // In memory, so that nothing of a lane's is saved as the user's choice.
  const settings = {
    ...users.getGlobalSettings(),
    ...users.getProjectSettings(),
    packages: [],
    cacheWarming: 'off' as const,
  };
  const settingsManager = SettingsManager.inMemory(settings, {
    projectTrusted: project.trusted && agent.root === engine.root,
  });
  const resourceLoader = new DefaultResourceLoader({
    cwd,
    agentDir,
    settingsManager,
    noExtensions: true,
    noPromptTemplates: true,
    noThemes: true,
    appendSystemPromptOverride: (base) =>
      [...base, soulOf(engine), BRIEF, ...(agent.isSandboxed ? [SANDBOXED] : [])].filter(Boolean),
  });
  await resourceLoader.reload();
  const sessionManager = SessionManager.inMemory(cwd);
  engine.agents.expect(sessionManager, agent);
  const { session } = await createAgentSession({
    cwd,
    agentDir,
    modelRuntime,
    settingsManager,
    resourceLoader,
    sessionManager,
    model: chosen?.model ?? conversation?.model,
    thinkingLevel: chosen?.thinkingLevel ?? conversation?.thinkingLevel,
    tools,
    customTools: engine.actions.filter(({ name }) => tools.includes(name)).map((action) => toolOf(engine, action)),
  });
  return session;
}
