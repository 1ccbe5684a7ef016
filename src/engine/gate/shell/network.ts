import { basename } from 'node:path';
import { type Call, type Risk, risky, unknowable } from './inquiry.ts';
import { Options } from './options.ts';
import { table } from './table.ts';
import { isKnown, shown } from './unknown.ts';

const CURL_BODY = '-d -F -T --data --data-raw --data-binary --data-urlencode --data-ascii --json --form --upload-file';
const WGET_BODY = '--post-data --post-file --body-data --body-file';

const VALUED = table({
  curl: `${CURL_BODY} -X -H -o -u -A -b -c -e -m -w -x -D -K -r -C -E --request --header --output --user --user-agent --cookie --cookie-jar --max-time --connect-timeout --write-out --retry --retry-delay --retry-max-time --proxy --url --cacert --cert --key --resolve --unix-socket --dump-header --max-redirs --proto --referer`,
  wget: `${WGET_BODY} -O -o -P -T -t -U --method --header --output-document --timeout --tries`,
  'http https xh': '-a -o --auth --output',
  'ssh mosh sftp': '-i -p -l -o -F -J -L -R -D -b -c -E -e -m -O -S -W -w -Q',
  scp: '-i -P -o -F -J -l -c',
  rsync: '-e -f --rsh --exclude --include --filter',
});

const LOOPBACK = /^(localhost|.*\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|)$/i;

export const isRemote = (word: string): boolean => /^[^/:\s]+:/.test(shown(word));
const hostOf = (url: string): string => /^(?:\w+:\/\/)?(?:[^/@]*@)?(\[.*?\]|[^/:?#]*)/.exec(url)?.[1] ?? '';
const optionsOf = ({ program, args }: Call): Options => new Options(args, VALUED.get(program), program === 'ssh');
const isHttpie = (program: string): boolean => /^(https?|xh)$/.test(program);

function urlsOf(call: Call): string[] {
  const options = optionsOf(call);
  if (isHttpie(call.program)) return options.operands.filter((word) => !/^[A-Z]+$/.test(word)).slice(0, 1);
  return /^(curl|wget)$/.test(call.program) ? [...options.operands, ...options.values('--url')] : [];
}

/** Where the call's output comes from, if it is a download. A query is left out, since it may hold a key. */
export function downloadOrigin(call: Call): string | undefined {
  if (/^(nc|ncat|netcat|fetch|aria2c)$/.test(call.program)) return 'the network';
  const [url] = VALUED.has(call.program) ? urlsOf(call) : [];
  return url && shown(url).replace(/\?.*/s, '');
}

export function downloadedFiles(call: Call): string[] {
  if (call.program !== 'curl' && call.program !== 'wget') return [];
  const options = optionsOf(call);
  const named = options.values(call.program === 'curl' ? '-o --output' : '-O --output-document');
  const keepsName = call.program === 'curl' ? options.has('-O --remote-name') : named.length === 0;
  return [...named, ...(keepsName ? urlsOf(call).map((url) => basename(url)) : [])].filter((file) => file !== '-');
}

function sendsData(call: Call): boolean {
  const options = optionsOf(call);
  const { operands } = options;
  const spelled = isHttpie(call.program) ? /^[A-Z]+$/.exec(operands[0] ?? '')?.[0] : undefined;
  const method = options.value('-X --request --method') ?? spelled;
  if (method) return !/^(GET|HEAD|OPTIONS)$/i.test(method);
  if (isHttpie(call.program)) return operands.slice(1).some((item) => /^[\w.-]+(:?=(?!=)|@)/.test(item));
  return call.program === 'curl' ? options.has(CURL_BODY) && !options.has('-G --get') : options.has(WGET_BODY);
}

/** Commands on other machines, and data sent to them. */
export function networkRisk(call: Call): Risk | undefined {
  const { program, input } = call;
  if (!VALUED.has(program)) return undefined;
  const options = optionsOf(call);
  const about = (host: string, does: string): Risk =>
    (isKnown(host) ? risky : unknowable)(`It ${does} ${shown(host)}.`);
  if (/^(ssh|mosh|sftp)$/.test(program)) {
    const [host, ...rest] = options.operands;
    const runs = new Options(rest, VALUED.get(program), true).operands.length > 0 || input || program === 'sftp';
    return host && runs ? about(host, 'runs a command on') : undefined;
  }
  if (program === 'scp' || program === 'rsync') {
    const destination = options.operands.at(-1) ?? '';
    const copies = isRemote(destination) && options.operands.length > 1 && !options.has('-n --dry-run');
    return copies ? about(destination, 'copies files to') : undefined;
  }
  const host = urlsOf(call)
    .map(hostOf)
    .find((name) => !LOOPBACK.test(name));
  return host && sendsData(call) ? about(host, 'sends data or a change to') : undefined;
}
