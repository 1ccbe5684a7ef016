import type { Guarded } from './guarded.ts';

/** One thing that a tool call would do. The gate judges each by itself. */
export interface Step {
  /** What the user's rules are matched against, such as `git push --force`, `write /etc/hosts` or `tool vault_get`. */
  text: string;
  /** Why it needs a person's consent, as a sentence. Ordinary work has none. */
  risk?: string;
  /** Its target is only known when it runs, so one consent cannot stand for the next time. */
  unknowable?: boolean;
  /** What it reaches for, if that is guarded. */
  guarded?: Guarded;
}

/** What a tool call would do. */
export interface Judgement {
  steps: Step[];
  /** Whether it is known to change nothing. */
  readsOnly: boolean;
}
