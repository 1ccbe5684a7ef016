import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { expandHome, holdsHome, isInside, realPath, withLinks } from '../folders.ts';
import { guardedFiles } from '../gate/guarded.ts';
import { worktreeOf } from '../worktree.ts';

const CACHES = process.platform === 'darwin' ? '~/Library/Caches' : process.env.XDG_CACHE_HOME || '~/.cache';

/** Package caches, by the programs that use them. Not all of `~/.cache`, which holds code that runs outside. */
const PACKAGE_CACHES: [RegExp, string[]][] = [
  [/\b(npm|npx)\b/, [process.env.npm_config_cache || '~/.npm', `${CACHES}/node-gyp`]],
  [/\bpnpm\b/, ['~/.local/share/pnpm/store', `${CACHES}/pnpm`]],
  [/\byarn\b/, [`${CACHES}/yarn`, '~/.yarn/berry']],
  [/\bbunx?\b/, ['~/.bun/install/cache']],
  [/\bdeno\b/, [`${CACHES}/deno`]],
  [/\bpip3?\b/, [`${CACHES}/pip`]],
  [/\buvx?\b/, [`${CACHES}/uv`]],
  [/\bpoetry\b/, [`${CACHES}/pypoetry`]],
  [/\bcargo\b/, ['~/.cargo/registry', '~/.cargo/git']],
  [/\bgo (build|test|run|get|mod|vet|install|generate)\b/, ['~/go/pkg', `${CACHES}/go-build`]],
  [/\bmvnw?\b/, ['~/.m2/repository']],
  [/\bgradlew?\b/, ['~/.gradle/caches', '~/.gradle/wrapper', '~/.gradle/daemon', '~/.gradle/native', '~/.gradle/.tmp']],
  [/\bcomposer\b/, [`${CACHES}/composer`]],
  [/\bdotnet\b/, ['~/.nuget/packages']],
];

const CREDENTIALS = [
  '~/.gnupg',
  '~/.aws',
  '~/.azure',
  '~/.kube',
  '~/.config/gcloud',
  '~/.config/gh',
  '~/.docker/config.json',
  '~/.netrc',
  '~/.git-credentials',
];
/** Of the agent folder: Pi's `rg` and `fd`, and skills with their scripts. */
const READABLE = ['bin', 'skills', 'npm', 'git'];

/** Where a sandboxed agent may read and write. The operating system and the file tools hold the same one. */
export interface Boundary {
  allowWrite: string[];
  denyWrite: string[];
  denyRead: string[];
  allowRead: string[];
}

export interface Standpoint {
  /** The agent's working folder. Undefined for one that only reads. */
  folder: string | undefined;
  root: string;
  agentDir: string;
  /** Other places that it may write. */
  allowed: string[];
}

export function boundaryFor({ folder, root, agentDir, allowed }: Standpoint): Boundary {
  const real = (paths: string[]): string[] => paths.map((path) => realPath(expandHome(path)));
  const temporary = realPath(tmpdir());
  // The shared temporary folder is no scratch space if the person's own work lives in it.
  const isScratch = !isInside(root, temporary) && !holdsHome(temporary);
  const secret = real([
    agentDir,
    ...guardedFiles(agentDir).map(({ path }) => path),
    ...CREDENTIALS.map(expandHome).flatMap(withLinks),
  ]);
  const hidden = secret.filter((path) => !secret.some((other) => other !== path && isInside(path, other)));
  const gitFile = join(root, '.git');
  // An agent in a worktree or a subfolder commits to a repository that lies outside its folder.
  const repository = worktreeOf(root)?.commonDir ?? gitFile;
  return {
    allowWrite: real([
      ...(folder ? [folder, repository] : []),
      ...(isScratch ? [temporary] : []),
      ...PACKAGE_CACHES.flatMap(([, paths]) => paths),
      ...allowed,
    ]),
    denyWrite: [
      // What Pi or git would run later, outside the sandbox.
      ...real([join(root, '.pi'), join(folder ?? root, '.pi'), join(repository, 'hooks'), join(repository, 'config')]),
      ...(existsSync(join(gitFile, 'HEAD')) ? [] : [gitFile].filter(existsSync)),
      ...hidden.filter((path) => !isInside(root, path)),
    ],
    denyRead: hidden,
    allowRead: [
      ...real(READABLE.map((name) => join(agentDir, name))),
      ...(hidden.some((path) => isInside(root, path)) ? [root] : []),
    ],
  };
}

const within = (path: string, folders: string[]): boolean => folders.some((folder) => isInside(path, folder));

export const mayWrite = (path: string, { allowWrite, denyWrite }: Boundary): boolean =>
  within(path, allowWrite) && !within(path, denyWrite);

export const mayRead = (path: string, { allowRead, denyRead }: Boundary): boolean =>
  !within(path, denyRead) || within(path, allowRead);

/** A folder can only be opened to the sandbox if it exists, and the command could not make it. Any build may run npm. */
export function makeCachesFor(command: string): void {
  const wanted = PACKAGE_CACHES.filter(([program]) => program.test(`npm ${command}`)).flatMap(([, paths]) => paths);
  for (const path of wanted) mkdirSync(expandHome(path), { recursive: true });
}

/** The mirrors that the user has set up for npm and pip. A project's own files cannot add one. */
export function ownRegistries(): string[] {
  const { env } = process;
  const files = [
    env.npm_config_userconfig ?? join(homedir(), '.npmrc'),
    join(homedir(), '.config/pip/pip.conf'),
    '/etc/pip.conf',
  ];
  const settings = files.filter(existsSync).map((path) => readFileSync(path, 'utf8'));
  const addresses = [
    ...Object.entries(env).flatMap(([name, value]) =>
      /^(npm_config_registry|(pip|uv)_(extra_)?index_url)$/i.test(name) ? value : [],
    ),
    ...Array.from(
      settings.join('\n').matchAll(/^[^#;\n]*(?:registry|index-url)\s*=\s*"?([^\s"]+)/gm),
      ([, address]) => address,
    ),
  ];
  return addresses.flatMap((address) => URL.parse(address ?? '')?.host ?? []);
}
