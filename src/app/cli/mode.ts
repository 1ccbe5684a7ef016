/** `pi` is anything of Pi's that does not open its interactive mode. */
export type Mode = 'cockpit' | 'command' | 'pi';

/** Pi's flags that the product's own commands take too, before or after their name. */
export const SHARED_FLAG = /^(--approve|-a|--no-approve|-na|--offline)$/;

const OWN = /^(call|doctor|--sweep|--learn|-v|--version)$/;
const PI_SUBCOMMAND = /^(install|remove|uninstall|update|list|config|auth|mcp)$/;
const PI_PRINTS = /^(-p|--print|-h|--help|-v|--version|--export|--list-models|--mode)$/;

/** What the arguments are going to do, judged before Pi's own parser has loaded. */
export function modeOf(args: string[], isTerminal: boolean): Mode {
  const options = args.slice(0, args.includes('--') ? args.indexOf('--') : undefined);
  const words = options.filter((arg, index) => arg !== '--agent-dir' && options[index - 1] !== '--agent-dir');
  if (OWN.test(words.find((arg) => !SHARED_FLAG.test(arg)) ?? '')) return 'command';
  return isTerminal && !PI_SUBCOMMAND.test(words[0] ?? '') && !options.some((arg) => PI_PRINTS.test(arg))
    ? 'cockpit'
    : 'pi';
}
