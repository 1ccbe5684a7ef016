/** What is put to the person. */
export interface Question {
  /** A question takes words for its answer. The others take a yes or a no. Nothing waits on an offer. */
  kind: 'approval' | 'budget' | 'offer' | 'question';
  asker: string;
  /** Why it is asked, or for a question, the question. */
  why: string;
  /** Exactly what would be done: a command, a diff or a tool's input. */
  detail: string;
  format?: 'command' | 'diff';
  /** Where a command would run. */
  cwd?: string;
  /** What "always" would allow from then on. Without it, that answer is not offered. */
  always?: Rule[];
  options?: string[];
}

/** A step that the person has allowed for good, in one project, for as long as its risk is the same. */
export interface Rule {
  text: string;
  risk: string;
}

export interface Ask extends Question {
  id: number;
  project: string;
  askedAt: string;
  /** False once the process that asked has gone. The answer is then kept for when the work goes on. */
  waiting: boolean;
}

export interface Answer {
  /** `moot` is nobody's answer: the matter settled itself. */
  choice: 'once' | 'always' | 'deny' | 'reply' | 'moot';
  /** The reply, or the reason for a denial. */
  text: string;
}

const CHOICES: Record<string, Answer['choice']> = {
  once: 'once',
  yes: 'once',
  allow: 'once',
  always: 'always',
  deny: 'deny',
  no: 'deny',
};

/** What somebody's words mean as an answer to this question. */
export function answerTo({ kind, always, options = [] }: Question, typed: string, reason = ''): Answer {
  const words = typed.trim();
  const [, first = '', rest = ''] = /^(\w*)[\s:,]*(.*)$/s.exec(words) ?? [];
  if (kind === 'question') {
    if (!words) throw new Error('The answer is blank.');
    if (words.toLowerCase() === 'deny') return { choice: 'deny', text: reason };
    const numbered = /^\d+$/.test(words) && !options.includes(words) ? options[Number(words) - 1] : undefined;
    return { choice: 'reply', text: numbered ?? words };
  }
  const choice = Object.hasOwn(CHOICES, first.toLowerCase()) ? CHOICES[first.toLowerCase()] : undefined;
  // "yes, but not the second file" is not a yes.
  if (!choice || (choice !== 'deny' && rest) || (choice === 'always' && !always)) {
    throw new Error(`This ask takes ${always ? 'once, always' : 'once'} or deny.`);
  }
  return { choice, text: choice === 'deny' ? reason || rest : '' };
}
