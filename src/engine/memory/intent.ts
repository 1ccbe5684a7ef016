export type Intent = 'conversational' | 'knowledge' | 'system';

/** What of the live state a prompt can ask after. */
export const ASPECTS = {
  processes: /\b(process(es)?|servers?|watchers?|background|running|ports?|listening)\b/i,
  agents: /\b((sub-?)?agents?|lanes?|swarm|running)\b/i,
  asks: /\b(inbox|approvals?|waiting (for|on) me)\b/i,
  spending: /\b(budget|spen[dt]|spending|costs?)\b/i,
  host: /\b(cpu|ram|load average|(memory|resource) (use|usage)|system (load|status|health))\b/i,
};

const NOW =
  /\b(still|right now|currently|at the moment|so far|today|status|running|finished|crashed|waiting|usage|left)\b/i;
const QUESTION = /\?|^\s*(is|are|has|have|did|what|what['’]s|which|how|any|anything|show|list|check|status)\b/i;
const LONGEST_QUESTION = 200;
const THE_PAST = new RegExp(
  [
    String.raw`\b(did|have|had|were) (we|you|i)\b`,
    String.raw`\b(we|you|i) (\w+ )?(said|told|discussed|talked|spoke|decided|agreed|mentioned|asked|suggested|tried|chose|did|were)\b`,
    String.raw`\b(earlier|previously|yesterday|ago|the other day|remind me|(do|can) you (remember|recall))\b`,
    String.raw`\b(last|previous|past) (time|week|month|night|session|conversation|chat)s?\b`,
    '上次|之前|昨天|前回|以前|昨日',
  ].join('|'),
  'i',
);

/** Where to look first. A wrong guess only changes the order, since the other places are tried next. */
export function intentOf(prompt: string): Intent {
  const isAboutNow =
    prompt.length <= LONGEST_QUESTION && QUESTION.test(prompt) && (NOW.test(prompt) || ASPECTS.host.test(prompt));
  if (isAboutNow && Object.values(ASPECTS).some((aspect) => aspect.test(prompt))) return 'system';
  return THE_PAST.test(prompt.slice(0, 1000)) ? 'conversational' : 'knowledge';
}
