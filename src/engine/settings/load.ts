import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { SETTINGS_FILE } from '../paths.ts';
import { DEFAULT_SETTINGS, type Settings } from './schema.ts';

export interface LoadedSettings {
  values: Settings;
  /** The files that were read. */
  files: string[];
  /** Each names a file and line. The setting at fault keeps its earlier value. */
  problems: string[];
  /** Those of the problems that may have cost a rule or a cap. */
  holes: string[];
}

export const userSettingsPath = (agentDir: string): string => join(agentDir, SETTINGS_FILE);
export const projectSettingsPath = (cwd: string): string => join(cwd, '.pi', SETTINGS_FILE);

/** The defaults, then the user's file, then a trusted project's. */
export async function loadSettings(
  agentDir: string,
  project: { cwd: string; trusted: boolean },
): Promise<LoadedSettings> {
  const userFile = userSettingsPath(agentDir);
  const files = [...new Set([userFile, ...(project.trusted ? [projectSettingsPath(project.cwd)] : [])])];
  const loaded: LoadedSettings = { values: DEFAULT_SETTINGS, files: files.filter(existsSync), problems: [], holes: [] };
  for (const path of loaded.files) {
    const { applyFile } = await import('./file.ts');
    const { values, problems, holes } = applyFile(path, loaded.values, { mayRaiseCaps: path === userFile });
    loaded.values = values;
    loaded.problems.push(...problems);
    loaded.holes.push(...holes);
  }
  return loaded;
}
