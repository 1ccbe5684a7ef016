/** Has git use the editor that a command names for itself, and not one from the user's configuration. */
// biome-ignore lint/suspicious/noTemplateCurlyInString: this is shell
const EDITOR_FROM_ENV = 'f() { eval "${VISUAL:-$EDITOR}" \'"$@"\'; }; f';

/**
 * An environment in which nothing waits for an editor, which would have no terminal to open in.
 * A command can still choose one, by any variable or with `git -c`.
 */
export function unattended({ VISUAL, GIT_EDITOR, ...env }: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const count = Number(env.GIT_CONFIG_COUNT) || 0;
  return {
    ...env,
    EDITOR: 'true',
    GIT_CONFIG_COUNT: String(count + 1),
    [`GIT_CONFIG_KEY_${count}`]: 'core.editor',
    [`GIT_CONFIG_VALUE_${count}`]: EDITOR_FROM_ENV,
  };
}
