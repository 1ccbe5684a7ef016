import { ENV_SESSION_DIR } from '@pi/config.js';
import { SettingsManager } from '@pi/core/settings-manager.js';
import { hasTrustRequiringProjectResources, ProjectTrustStore } from '@pi/core/trust-manager.js';
import type { Project } from '../engine.ts';

export function projectOf(cwd: string, settings: SettingsManager): Project {
  const shell = { path: settings.getShellPath(), prefix: settings.getShellCommandPrefix() };
  const sessionDir = process.env[ENV_SESSION_DIR] || settings.getSessionDir();
  const proxy = settings.getGlobalSettings().httpProxy?.trim();
  return { cwd, trusted: settings.isProjectTrusted(), shell, sessionDir, proxy };
}

/** A project as Pi judges it when there is nobody to ask. `approved` is Pi's `--approve` or `--no-approve`. */
export function unattendedProject(cwd: string, agentDir: string, approved?: boolean): Project {
  const settings = SettingsManager.create(cwd, agentDir, { projectTrusted: false });
  const remembered = (): boolean =>
    new ProjectTrustStore(agentDir).get(cwd) ?? settings.getDefaultProjectTrust() === 'always';
  if (!(approved ?? (hasTrustRequiringProjectResources(cwd) && remembered()))) return projectOf(cwd, settings);
  return projectOf(cwd, SettingsManager.create(cwd, agentDir, { projectTrusted: true }));
}
