import { parse } from 'unbash';
import { realPath } from '../../folders.ts';
import { SHELLS } from './code.ts';
import { type Call, type Risk, risky } from './inquiry.ts';
import { Options } from './options.ts';
import { placeOf } from './places.ts';
import { sqlRisk } from './sql.ts';
import { names } from './table.ts';
import { pathsOf } from './targets.ts';
import { piecesOf } from './unknown.ts';

const CLIENTS = names(`psql pgcli mysql mariadb mycli sqlite3 sqlite duckdb mongosh mongo redis-cli valkey-cli cqlsh
  clickhouse-client sqlcmd cockroach usql`);

/** With a plain name for each unknown, as in `DROP TABLE $name`. */
const readable = (text: string): string =>
  piecesOf(text)
    .map((piece) => (typeof piece === 'string' ? piece : piece.kind === 'wildcard' ? piece.source : 'unknown'))
    .join('');

function isScratchFile({ program, args, cwd, where }: Call): boolean {
  if (!/^(sqlite|duckdb)/.test(program)) return false;
  const [file = ':memory:'] = new Options(args, '-cmd -c -separator -init').operands;
  return file === ':memory:' || pathsOf(file, cwd).some((path) => placeOf(realPath(path), where) === 'temporary');
}

export const isDatabaseClient = ({ program }: Call): boolean => CLIENTS.has(program);

/** A database in a container is reached through `docker exec db psql …`, or a shell in there. */
function clientInContainer(call: Call): Call | undefined {
  const wordsOf = (line: string): string[] =>
    parse(line).commands.flatMap(({ command }) =>
      command.type === 'Command'
        ? [command.name, ...command.args].flatMap((word) => (word?.type === 'Word' ? word.value : []))
        : [],
    );
  const words = call.args.flatMap((arg, index) => (SHELLS.has(call.args[index - 2] ?? '') ? wordsOf(arg) : arg));
  const [program = '', ...args] = words.slice(
    words.findIndex((word, index) => CLIENTS.has(word) && !CLIENTS.has(words[index + 1] ?? '')),
  );
  return CLIENTS.has(program) ? { ...call, program, args } : undefined;
}

/** `scripts` is the content of any files that it is given, where that is known. */
export function databaseRisk(outer: Call, scripts: string[]): Risk | undefined {
  const call = /^(docker|podman)/.test(outer.program) ? clientInContainer(outer) : outer;
  if (!call || !isDatabaseClient(call)) return undefined;
  const { program, args, input = '' } = call;
  const texts = /^(redis|valkey)/.test(program)
    ? [new Options(args, '-h -p -a -n -u -s --user --pass').operands.join(' ')]
    : args.map((arg) => arg.replace(/^(--[\w-]+=|-[ceQ])/, ''));
  const risk = [...texts, ...scripts, input].map((text) => sqlRisk(readable(text))).find(Boolean);
  return risk && !isScratchFile(call) ? risky(risk) : undefined;
}
