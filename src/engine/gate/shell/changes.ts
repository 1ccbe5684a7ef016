import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { attempt } from '../../errors.ts';
import { readFind } from './find.ts';
import type { Call } from './inquiry.ts';
import type { Change } from './loss.ts';
import { downloadedFiles, isRemote } from './network.ts';
import { Options } from './options.ts';
import { isDiscarded } from './places.ts';
import { readSearch } from './search.ts';
import { table } from './table.ts';
import { pathsOf } from './targets.ts';
import { fresh, leadingUnknown } from './unknown.ts';

const each = (action: Change['action'], words: string[]): Change[] => words.map((word) => ({ word, action }));

const COPY_VALUED = table({
  'cp mv ln install': '-t -S -m -o -g --target-directory --suffix --mode',
  rsync: '-e -f --rsh --exclude --include --filter --exclude-from --files-from --port --chmod',
  scp: '-i -P -o -F -J -l -c',
});

/** The sources and destination of `cp` and its kin. */
export function readCopy({ program, args }: Call): { options: Options; sources: string[]; destination: string } {
  const options = new Options(args, COPY_VALUED.get(program));
  const sources = [...options.operands];
  const folder = program === 'rsync' ? undefined : options.value('-t --target-directory');
  return { options, sources, destination: folder ?? (sources.length > 1 ? sources.pop() : undefined) ?? '.' };
}

/** Where each source would land. */
function landings(call: Call): Change[] {
  const { options, sources, destination } = readCopy(call);
  const { program, cwd } = call;
  const keeps = program === 'ln' ? !options.has('-f --force') : options.has('-n --no-clobber --dry-run --backup');
  if (keeps || isRemote(destination)) return [];
  const replacesLink = options.has('-T --no-target-directory') || (program === 'ln' && options.has('-n -h'));
  const isFolder = pathsOf(destination, cwd).some((path) => attempt(() => statSync(path).isDirectory()));
  const action = program === 'mv' || program === 'ln' ? 'replace' : 'overwrite';
  if (replacesLink || !isFolder) return [{ word: destination, action }];
  return sources.flatMap((source): Change[] => {
    const spills = program === 'rsync' && source.endsWith('/');
    if (options.given.some(([name]) => name.startsWith('--delete'))) {
      return [{ word: spills ? `${destination}/` : `${destination}/${basename(source)}`, action: 'empty' }];
    }
    if (leadingUnknown(source)?.listing) return [{ word: `${destination}/${fresh('{}')}`, action }];
    const paths = pathsOf(source, cwd);
    if (paths.length === 0) return [{ word: `${destination}/${basename(source)}`, action }];
    return paths.map((from) => ({ word: spills ? destination : `${destination}/${basename(from)}`, action, from }));
  });
}

/** The options of a `tar` that makes an archive. */
export function readArchiving({ args: [first = '', ...rest] }: Call): Options | undefined {
  const options = new Options([first.replace(/^(?!-)/, '-'), ...rest], '-f -C --file --directory --exclude');
  return options.has('-c -r -u --create') ? options : undefined;
}

function editedInPlace(call: Call): Change[] {
  const { options, paths } = readSearch(call);
  const inPlace = call.program.endsWith('awk')
    ? options.value('-i') === 'inplace'
    : options.has('-i --in-place --inplace');
  return inPlace ? each('edit', paths) : [];
}

const CHANGES = table<(call: Call) => Change[]>({
  rm({ args }) {
    const options = new Options(args);
    return each(options.has('-r -R --recursive') ? 'delete' : 'unlink', options.operands);
  },
  unlink: ({ args }) => each('unlink', args),
  'rimraf del-cli trash trash-put': ({ args }) => each('delete', new Options(args).operands),
  'shred truncate': ({ args }) => each('overwrite', new Options(args, '-n -s -r --size --reference').operands),
  'tee sponge'({ args }) {
    const options = new Options(args);
    const files = options.operands.filter((file) => !isDiscarded(file));
    return each(options.has('-a --append') ? 'append' : 'overwrite', files);
  },
  dd: ({ args }) =>
    each(
      'overwrite',
      args.filter((arg) => arg.startsWith('of=')).map((arg) => arg.slice(3)),
    ),
  'cp ln scp rsync': landings,
  install: (call) => (readCopy(call).options.has('-d') ? [] : landings(call)),
  mv(call) {
    const { sources, destination } = readCopy(call);
    return [...each(destination === '/dev/null' ? 'delete' : 'move', sources), ...landings(call)];
  },
  'sed gsed awk gawk yq': editedInPlace,
  'perl ruby'({ args }) {
    const options = new Options(args, '-e -E -I -M', true);
    return options.has('-i') ? each('edit', options.operands) : [];
  },
  sort: ({ args }) => each('overwrite', new Options(args, '-o -k -t --output').values('-o --output')),
  'tar bsdtar': (call) => each('overwrite', readArchiving(call)?.values('-f --file') ?? []),
  'curl wget': (call) => each('overwrite', downloadedFiles(call)),
  'chmod chown chgrp'({ args }) {
    const options = new Options(args.map((arg) => arg.replace(/^-(?=[rwxst]+$)/, 'a-')));
    return options.has('-R --recursive') ? each('permit', options.operands.slice(1)) : [];
  },
  find(call) {
    const { item, deletes, writes } = readFind(call);
    return [...each('unlink', deletes ? [item] : []), ...each('overwrite', writes)];
  },
});

/** What the call would do to files that may exist already. */
export const changesOf = (call: Call): Change[] => CHANGES.get(call.program)?.(call) ?? [];
