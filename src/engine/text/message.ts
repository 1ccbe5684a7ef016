/** The text of a Pi message's content, whatever shape a session file gave it. */
export function textOf(content: unknown): string {
  if (!Array.isArray(content)) return typeof content === 'string' ? content : '';
  return content
    .flatMap((part) => (part?.type === 'text' && typeof part.text === 'string' ? part.text : []))
    .join('\n');
}

/** Without the text of a skill that Pi put in front of the prompt. */
export const ownWords = (prompt: string): string =>
  (prompt.startsWith('<skill name=') ? prompt.replace(/^.*?<\/skill>/s, '') : prompt).trim();
