const CSI = String.raw`\x1b\[[0-?]*[ -/]*[@-~]`;
const STRING = String.raw`\x1b[\]P_X^][^\x07\x1b\n]*(?:\x07|\x1b\\)`;
const SHORT = String.raw`\x1b[ -/]*[0-~]`;
const CHARACTER = String.raw`[\x00-\x1f\x7f-\x9f]`;

/** One escape sequence or control character. What lies between two matches is safe to print. */
export const CONTROL: RegExp = new RegExp(`${CSI}|${STRING}|${SHORT}|${CHARACTER}`, 'g');

const UNFINISHED = /\x1b(?:\[[0-?]*[ -/]*|[\]P_X^][^\x07\x1b\n]*\x1b?|[ -/]*)$/;
const LONGEST_SEQUENCE = 4096;

/** Where a sequence that the next chunk may finish begins; the text's length if there is none. */
export function unfinishedAt(text: string): number {
  const from = Math.max(0, text.length - LONGEST_SEQUENCE);
  const found = text.slice(from).search(UNFINISHED);
  return found < 0 ? text.length : from + found;
}

/** Text with no escape sequence or control character left, except newlines and tabs. */
export function plainText(text: string): string {
  if (!/[\x00-\x08\x0b-\x1f\x7f-\x9f]/.test(text)) return text;
  return text.replace(CONTROL, (control) => (control === '\n' || control === '\t' ? control : ''));
}

/** Outside text made fit for one row. */
export function oneLine(text: string): string {
  return plainText(text).replace(/\s+/g, ' ').trim();
}

/** Text that somebody must judge exactly: whatever would be invisible or move the cursor is spelt out, not dropped. */
export function spelledOut(text: string): string {
  return text
    .replace(/[^\P{C}\n\t]|[\u2028\u2029]/gu, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`)
    .replaceAll('\t', '    ');
}
