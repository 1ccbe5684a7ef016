import { join } from 'node:path';
import { ModelRuntime } from '@pi/core/model-runtime.js';

/** The models that have credentials, from files and the environment. Asks no provider. */
export async function availableModels(
  agentDir: string,
): Promise<{ count: number; providers: string[]; problem: string | undefined }> {
  const runtime = await ModelRuntime.create({
    authPath: join(agentDir, 'auth.json'),
    modelsPath: join(agentDir, 'models.json'),
    allowModelNetwork: false,
  });
  const models = runtime.getAvailableSnapshot();
  const providers = [...new Set(models.map(({ provider }) => provider))];
  return { count: models.length, providers, problem: runtime.getError() };
}
