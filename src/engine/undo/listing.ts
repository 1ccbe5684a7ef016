import { type Dirent, readdirSync, type Stats } from 'node:fs';
import { attempt } from '../errors.ts';
import { IgnoreRules } from '../ignore-rules.ts';
import { lookAt } from './blobs.ts';
import { MOST_FILES } from './limits.ts';

/** The kernel's clock for files ticks this slowly, or on some file systems once in two seconds. */
export const CLOCK_SLACK_MS = 20;
const COARSE_SLACK_MS = 2000;

/** When it last changed. NaN, which equals nothing, if that was so lately that a second change could have the same time. */
export const settledTime = ({ ctimeMs }: Stats, now: number): number =>
  now - ctimeMs < (ctimeMs % 1000 ? CLOCK_SLACK_MS : COARSE_SLACK_MS) ? Number.NaN : ctimeMs;

interface Folder {
  changedAt: number;
  /** Of its `.gitignore`; zero if it has none. */
  rulesChangedAt: number;
  files: string[];
  folders: string[];
}

const entriesOf = (folder: string): Dirent[] => attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];

/** Lists the files of a project that git would not ignore. Only a folder that has changed is read again. */
export class Listing {
  readonly #root: string;
  readonly #skipped: string;
  #folders = new Map<string, Folder>();

  constructor(root: string, skipped: string) {
    [this.#root, this.#skipped] = [root, skipped];
  }

  files(now: number): string[] {
    const rules = new IgnoreRules(this.#root);
    const folders = new Map<string, Folder>();
    const files: string[] = [];
    const queue: [path: string, outerRulesChanged: boolean][] = [[this.#root, false]];
    for (const [path, outerRulesChanged] of queue) {
      const [stats, known] = [lookAt(path), this.#folders.get(path)];
      if (!stats?.isDirectory()) continue;
      const isSame = known?.changedAt === stats.ctimeMs;
      const ruleFile = isSame && known.rulesChangedAt === 0 ? undefined : lookAt(`${path}/.gitignore`);
      const rulesChanged = outerRulesChanged || known?.rulesChangedAt !== (ruleFile?.ctimeMs ?? 0);
      const times = { changedAt: settledTime(stats, now), rulesChangedAt: ruleFile ? settledTime(ruleFile, now) : 0 };
      const folder = isSame && !rulesChanged ? known : { ...times, ...this.#read(path, rules) };
      folders.set(path, folder);
      for (const inner of folder.folders) queue.push([inner, rulesChanged]);
      for (const file of folder.files) files.push(file);
      if (files.length > MOST_FILES) throw new Error(`it has more than ${MOST_FILES.toLocaleString('en')} files`);
    }
    this.#folders = folders;
    return files;
  }

  #read(folder: string, rules: IgnoreRules): Pick<Folder, 'files' | 'folders'> {
    const [files, folders]: [string[], string[]] = [[], []];
    for (const entry of entriesOf(folder)) {
      const [path, isFolder] = [`${folder}/${entry.name}`, entry.isDirectory()];
      if (entry.name !== '.git' && path !== this.#skipped && !rules.matches(path, isFolder))
        (isFolder ? folders : files).push(path);
    }
    return { files, folders };
  }
}
