/** `pi` is anything of Pi's that does not open its interactive mode. */
export type Mode = 'cockpit' | 'command' | 'pi';

const OWN = /^(call|doctor|--sweep|-v|--version)$/;
const PI_SUBCOMMAND = /^(install|remove|uninstall|update|list|config|auth|mcp)$/;
const PI_PRINTS = /^(-p|--print|-h|--help|-v|--version|--export|--list-models|--mode)$/;

/** What the arguments are going to do, judged before Pi's own parser has loaded. */
export function modeOf(args: string[], isTerminal: boolean): Mode {
  const options = args.slice(0, args.includes('--') ? args.indexOf('--') : undefined);
  const [first = ''] = options.filter((arg, index) => arg !== '--agent-dir' && options[index - 1] !== '--agent-dir');
  if (OWN.test(first)) return 'command';
  return isTerminal && !PI_SUBCOMMAND.test(first) && !options.some((arg) => PI_PRINTS.test(arg)) ? 'cockpit' : 'pi';
}
