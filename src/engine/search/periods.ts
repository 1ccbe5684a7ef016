import { DAY_MS } from '../text/units.ts';

export interface Period {
  from: number;
  to: number;
}

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const MONTH = `(${MONTHS.join('|')})`;
const DAY = String.raw`(\d{1,2})(?:st|nd|rd|th)?`;
const YEAR = String.raw`(20\d\d)`;
const DAYS_IN: Record<string, number> = { day: 1, week: 7, month: 30, year: 365 };

/** With no year, the latest such date that has begun. */
function calendar(now: Date, year: string | undefined, month: string, day?: string): Period {
  const index = /\d/.test(month) ? Number(month) - 1 : MONTHS.indexOf(month.toLowerCase());
  const start = (inYear: number, later = 0): number =>
    new Date(inYear, index + (day ? 0 : later), day ? Number(day) + later : 1).getTime();
  const inYear = year ? Number(year) : now.getFullYear() - Number(start(now.getFullYear()) > now.getTime());
  return { from: start(inYear), to: start(inYear, 1) };
}

function daysBack(now: Date, furthest: number, nearest: number): Period {
  const midnight = new Date(now).setHours(0, 0, 0, 0);
  return { from: midnight - furthest * DAY_MS, to: midnight + (1 - nearest) * DAY_MS };
}

const FORMS: [string, (now: Date, ...parts: string[]) => Period][] = [
  [String.raw`${YEAR}-(\d\d)-(\d\d)`, (now, year, month = '', day) => calendar(now, year, month, day)],
  [`${DAY} (?:of )?${MONTH}(?:,? ${YEAR})?`, (now, day, month = '', year) => calendar(now, year, month, day)],
  [`${MONTH} ${DAY}(?:,? ${YEAR})?`, (now, month = '', day, year) => calendar(now, year, month, day)],
  [`${MONTH},? ${YEAR}`, (now, month = '', year) => calendar(now, year, month)],
  [`(?:in|during|last|of) ${MONTH}`, (now, month = '') => calendar(now, undefined, month)],
  [`(?:in|during|of) ${YEAR}`, (_, year) => ({ from: +new Date(Number(year), 0), to: +new Date(Number(year) + 1, 0) })],
  ['today|this morning', (now) => daysBack(now, 0, 0)],
  ['yesterday|last night', (now) => daysBack(now, 1, 1)],
  [
    '(this|last|past) (week|month)',
    (now, which, unit = '') => daysBack(now, (DAYS_IN[unit] ?? 0) * (which === 'last' ? 2 : 1), 0),
  ],
  [
    String.raw`(\d{1,3}|a) (day|week|month|year)s? ago`,
    (now, count, unit = '') => {
      const [days, slack] = [(Number(count) || 1) * (DAYS_IN[unit] ?? 0), (DAYS_IN[unit] ?? 0) >> 1];
      return daysBack(now, days + slack, days - slack);
    },
  ],
];
const PATTERNS = FORMS.map(([form, read]) => ({ pattern: new RegExp(`\\b(?:${form})\\b`), read }));

/** The time that a query names in English, such as "yesterday" or "on 3 May", and the words that name it. */
export function periodIn(query: string, now = new Date()): (Period & { words: string }) | undefined {
  const lower = query.toLowerCase();
  for (const { pattern, read } of PATTERNS) {
    const [words, ...parts] = pattern.exec(lower) ?? [];
    if (words) return { ...read(now, ...parts), words };
  }
  return undefined;
}
