export const USAGE = `custom-pi - a terminal cockpit for the Pi coding agent

Usage:
  custom-pi [Pi's flags] [prompt]   Open the cockpit. -p, --mode and Pi's subcommands work as in Pi.
  custom-pi call NAME [JSON]        Run one action and print its result as JSON.
  custom-pi call -                  The same for JSON Lines on stdin: {"action", "input"} on each line.
  custom-pi call --list             Print every action, with its input schema and risk.
  custom-pi doctor [--json]         Check what works, what is missing, and how to mend it.

call and doctor take --agent-dir DIR, and --approve or --no-approve for the project's own settings.`;
