export const KiB = 1024;
export const MiB: number = KiB * KiB;

export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  const amount = bytes / KiB ** power;
  return `${amount.toFixed(power > 0 && amount < 10 ? 1 : 0)} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`;
}

export function formatDuration(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return `${seconds}s`;
  return minutes < 60 ? `${minutes}m` : `${Math.floor(minutes / 60)}h${String(minutes % 60).padStart(2, '0')}`;
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

export const DAY_MS = 86_400_000;

export const formatDollars = (usd: number): string => (usd > 0 && usd < 0.005 ? '<$0.01' : `$${usd.toFixed(2)}`);

export function formatTokens(count: number): string {
  if (count < 1000) return String(Math.round(count));
  const [amount, unit] = count < 999_500 ? [count / 1000, 'k'] : [count / 1e6, 'M'];
  return `${amount.toFixed(amount < 9.95 ? 1 : 0)}${unit}`;
}

/** How long ago a time was, such as `5m ago`. */
export function formatAge(time: string): string {
  const ms = Math.max(0, Date.now() - Date.parse(time));
  return `${ms < 2 * DAY_MS ? formatDuration(ms) : `${Math.floor(ms / DAY_MS)}d`} ago`;
}

/** How soon one of some running times, as `formatDuration` shows them, will read differently. */
export function untilNextTick(durationsMs: number[]): number {
  const waits = durationsMs.map((ms) => (ms < 60_000 ? 1000 - (ms % 1000) : 60_000 - (ms % 60_000)));
  return Math.max(500, Math.min(...waits));
}
