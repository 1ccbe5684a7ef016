import { expandHome } from '../../folders.ts';
import { type Call, type Risk, unknowable } from './inquiry.ts';
import { Options } from './options.ts';
import { names, table } from './table.ts';
import { leadingUnknown, type Unknown } from './unknown.ts';

export const SHELLS: Set<string> = names('sh bash zsh dash ksh ash mksh fish');

/** Each interpreter's options: those that hold code, those that name something else to run, and other valued ones. */
const INTERPRETERS = table<{ code: string; runs?: string; valued?: string }>({
  'python pypy': { code: '-c', runs: '-m', valued: '-W -X' },
  'node nodejs bun tsx ts-node': { code: '-e -p -pe --eval --print', valued: '-r --require --import --input-type' },
  'ruby perl lua Rscript osascript julia': { code: '-e -E', valued: '-I -M -r' },
  php: { code: '-r', runs: '-f', valued: '-d' },
  'pwsh powershell': { code: '-c -Command', runs: '-File' },
  deno: { code: '' },
});

/** Where a shell or an interpreter gets its program. With neither `inline` nor `file`, that is its input. */
export interface Source {
  inline?: string;
  file?: string;
  /** `$0` and the arguments. */
  args: string[];
}

const isInput = (file: string): boolean => /^(-|\/dev\/stdin|\/dev\/fd\/0)$/.test(file);

export function shellSource({ program, args }: Call): Source | undefined {
  const normal = args.map((arg) => (arg === '+o' ? '-o' : arg));
  const options = new Options(normal, '-o -O --rcfile --init-file', true);
  const [first, ...rest] = options.operands;
  if (options.has('-n --version --help')) return undefined;
  if (options.has('-c')) return { inline: first ?? '', args: rest };
  if (first === undefined || options.has('-s') || isInput(first)) return { args: [program, ...options.operands] };
  return { file: first, args: options.operands };
}

export function interpreterSource({ program, args }: Call): Source | undefined {
  const interpreter = INTERPRETERS.get(program.replace(/[\d.]+$/, ''));
  if (!interpreter) return undefined;
  const { code, runs = '', valued } = interpreter;
  const hasVerb = (program === 'deno' || program === 'bun') && /^(run|eval)$/.test(args[0] ?? '');
  const options = new Options(hasVerb ? args.slice(1) : args, `${code} ${runs} ${valued}`, true);
  const file = options.value(runs) ?? options.operands[0];
  if (options.has(code)) return { inline: options.values(code).join('\n'), args };
  if (hasVerb && args[0] === 'eval') return { inline: file, args };
  return file === undefined || isInput(file) ? { args } : { file, args };
}

/** The risk of running text that is only known later. */
export function riskOfRunning({ kind, origin, source }: Unknown): Risk | undefined {
  if (kind === 'setup') return undefined;
  if (kind === 'download') return unknowable(`It runs code downloaded from ${origin}, unseen.`);
  if (kind === 'decoded') return unknowable('It runs decoded text, which cannot be checked first.');
  return unknowable(`What it runs is only known once ${source} has been worked out.`);
}

/** Other languages are not followed, but code from outside is a risk whatever it does. */
export function riskOfInterpreting(code: string, input = ''): Risk | undefined {
  const evaluates = /(?<![.\w])(exec|eval)\s*\(/.test(code);
  const outside = [code, evaluates ? input : '']
    .map(leadingUnknown)
    .find((piece) => piece?.kind === 'download' || piece?.kind === 'decoded');
  return outside && riskOfRunning(outside);
}

const DELETION =
  /\b(?:os\.(?:remove|unlink)|rmtree|(?:rm|unlink)Sync|fs\.(?:rm|unlink)|rm_rf|File\.delete)\(\s*(os\.path\.expanduser\()?(['"])([^'"\n-][^'"\n]*)\2\s*[,)]/g;

/** The paths that code deletes by their literal names, which is how a model usually writes it. */
export function deletedBy(code: string): string[] {
  return Array.from(code.matchAll(DELETION), ([, expands, , path = '']) => (expands ? expandHome(path) : path));
}
