import { join } from 'node:path';
import { applyHttpProxySettings, configureHttpDispatcher } from '@pi/core/http-dispatcher.js';
import { resolveCliModel } from '@pi/core/model-resolver.js';
import { ModelRuntime } from '@pi/core/model-runtime.js';
import { SettingsManager } from '@pi/core/settings-manager.js';
import type { Engine } from '../engine.ts';
import { registerProviders } from './providers.ts';

interface Models {
  /** The user's Pi settings. */
  users: SettingsManager;
  modelRuntime: ModelRuntime;
  chosen: ReturnType<typeof resolveCliModel> | undefined;
}

let ownRuntime: Promise<ModelRuntime> | undefined;

/** With no conversation, as under `custom-pi call`, Pi's `main` has not run. */
function runtimeWithoutConversation(agentDir: string, settings: SettingsManager): Promise<ModelRuntime> {
  if (!ownRuntime) {
    registerProviders();
    applyHttpProxySettings(settings.getGlobalSettings().httpProxy);
    configureHttpDispatcher(settings.getHttpIdleTimeoutMs());
    ownRuntime = ModelRuntime.create({
      authPath: join(agentDir, 'auth.json'),
      modelsPath: join(agentDir, 'models.json'),
    });
  }
  return ownRuntime;
}

/** What work beside the conversation calls models with, and the model that `name` means, as for `--model`. */
export async function modelsOf({ agents, agentDir, project }: Engine, name: string | undefined): Promise<Models> {
  const conversation = agents.conversation?.session;
  const users =
    conversation?.settingsManager ?? SettingsManager.create(project.cwd, agentDir, { projectTrusted: project.trusted });
  const modelRuntime = conversation?.modelRuntime ?? (await runtimeWithoutConversation(agentDir, users));
  const chosen = name ? resolveCliModel({ cliModel: name, modelRuntime }) : undefined;
  if (chosen && !chosen.model) throw new Error(chosen.error ?? `No model is named "${name}".`);
  return { users, modelRuntime, chosen };
}
