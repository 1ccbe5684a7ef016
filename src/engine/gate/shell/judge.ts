import type { Judgement, Step } from '../step.ts';
import { CannotCheck, LONGEST_COMMAND } from './bounds.ts';
import { Inquiry, type Risk, unknowable, type Where } from './inquiry.ts';
import { Shell } from './state.ts';
import { withoutMarks } from './unknown.ts';
import { follow } from './walk.ts';

export type { Where };

const riskOfFailure = (error: unknown): Risk =>
  unknowable(error instanceof CannotCheck ? error.message : 'It could not be checked, so what it would do is unknown.');

/** Says what a shell command would do, without running any of it. It never throws. */
export async function judgeCommand(command: string, where: Where): Promise<Judgement> {
  const inquiry = new Inquiry(command, where, follow);
  try {
    if (command.length > LONGEST_COMMAND) throw new CannotCheck('It is too long to check.');
    follow(withoutMarks(command), new Shell(inquiry));
    for (const finish of inquiry.atExit.values()) finish();
  } catch (error) {
    inquiry.add({ text: command, ...riskOfFailure(error) }, false);
  }
  // A loop finds the same step more than once.
  const steps = new Map<string, Step>();
  for (const { step, check } of inquiry.found) {
    const judged = { ...step, ...(await check?.().catch(riskOfFailure)) };
    steps.set(`${judged.text}\0${judged.risk}`, judged);
  }
  return { steps: [...steps.values()], readsOnly: inquiry.readsOnly };
}
