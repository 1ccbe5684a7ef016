import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { isInside, realPath, withLinks } from '../folders.ts';
import { SETTINGS_FILE, STORE_FILE, VAULT_FOLDER } from '../paths.ts';

/** A file or folder that holds secrets, or that decides what agents may do. */
export interface Guarded {
  path: string;
  /** Such as "the vault". */
  what: string;
  /** Whether it is among the project's own files, which a search of the project may pass over. */
  inProject?: boolean;
}

const PUBLIC_IN_SSH = /\.pub$|^known_hosts/;

export function guardedFiles(agentDir: string, ...projectFolders: string[]): Guarded[] {
  const named = (what: string, ...paths: string[]): Guarded[] => paths.map((path) => ({ path: realPath(path), what }));
  const own = (...names: string[]): string[] => names.map((name) => join(agentDir, name));
  return [
    ...named('the vault', ...own(VAULT_FOLDER)),
    ...named(
      "Pi's logins",
      ...own('auth.json', 'mcp-auth.json', 'models.json'),
      join(homedir(), '.pi/agent/auth.json'),
    ),
    ...named("custom-pi's database", ...own(STORE_FILE, `${STORE_FILE}-wal`, `${STORE_FILE}-shm`)),
    ...named("custom-pi's settings", ...own(SETTINGS_FILE, 'trust.json')),
    ...named(
      'your SSH keys',
      ...withLinks(join(homedir(), '.ssh')).filter((path) => !PUBLIC_IN_SSH.test(basename(path))),
    ),
    ...named("custom-pi's settings", ...projectFolders.map((folder) => join(folder, '.pi', SETTINGS_FILE))).map(
      (file) => ({ ...file, inProject: true }),
    ),
  ];
}

/** What a use of the path would reach. With `recursive`, that includes what lies under it. */
export function reachedBy(path: string, guarded: readonly Guarded[], recursive = false): Guarded | undefined {
  const real = realPath(path);
  return guarded.find((file) =>
    isInside(real, file.path)
      ? !(basename(file.path) === '.ssh' && PUBLIC_IN_SSH.test(basename(real)))
      : recursive && !file.inProject && isInside(file.path, real),
  );
}
