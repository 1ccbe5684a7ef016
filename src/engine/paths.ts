import { join } from 'node:path';

/** The built program's folder: everything is bundled into it, this module too. */
export const BUILD_DIR: string = import.meta.dirname;
export const THEMES_DIR: string = join(BUILD_DIR, '..', 'themes');
export const LAUNCHER: string = join(BUILD_DIR, '..', 'bin', 'custom-pi.js');

export const SETTINGS_FILE = 'custom-pi.yaml';
export const STORE_FILE = 'session-state.db';
export const LOG_FILE = 'custom-pi.log';
export const PRUNE_LOG_FILE = 'prune-log.json';
export const SOUL_FILE = 'SOUL.md';
export const VAULT_FOLDER = '.vault';

/** The product's files under a project's `.pi/`. Any of them makes Pi ask whether to trust the project. */
export const PROJECT_FILES: readonly string[] = [SETTINGS_FILE];

/** Locks and bells, which mean nothing once their processes have gone. */
export const runFolder = (agentDir: string): string => join(agentDir, '.custom-pi-run');
