import { HostMonitor, type HostReading } from '../host/host.ts';
import { type OutputArgs, type OutputUpdate, outputFeed, processesFeed } from '../processes/feeds.ts';
import type { ProcessSummary } from '../processes/job.ts';
import type { Supervisor } from '../processes/supervisor.ts';
import type { Feed } from './feed.ts';

/** Every feed, by name, with its arguments and its value. */
export interface Feeds {
  host: { args: undefined; value: HostReading };
  processes: { args: undefined; value: ProcessSummary[] };
  process_output: { args: OutputArgs; value: OutputUpdate };
}

export type FeedName = keyof Feeds;
export type FeedArgs<Name extends FeedName> = Feeds[Name]['args'];
export type FeedValue<Name extends FeedName> = Feeds[Name]['value'];
export type FeedCatalog = { [Name in FeedName]: (args: FeedArgs<Name>) => Feed<FeedValue<Name>> };

export function feedCatalog(processes: Supervisor): FeedCatalog {
  const host = new HostMonitor();
  return {
    host: () => host.feed,
    processes: () => processesFeed(processes),
    process_output: (args) => outputFeed(processes, args),
  };
}
