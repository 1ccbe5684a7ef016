import type { LaneSummary } from '../agents/lane.ts';
import type { Ask } from '../asks/ask.ts';
import type { Total } from '../budget/ledger.ts';
import type { Engine } from '../engine.ts';
import { HostMonitor, type HostReading } from '../host/host.ts';
import type { Sighting } from '../memory/types.ts';
import { type OutputArgs, type OutputUpdate, outputFeed, processesFeed } from '../processes/feeds.ts';
import type { ProcessSummary } from '../processes/job.ts';
import type { TurnSummary } from '../undo/undo.ts';
import type { Feed } from './feed.ts';

/** Every feed, by name, with its arguments and its value. One from the database is undefined until it has been read. */
export interface Feeds {
  host: { args: undefined; value: HostReading };
  processes: { args: undefined; value: ProcessSummary[] };
  process_output: { args: OutputArgs; value: OutputUpdate };
  lanes: { args: undefined; value: LaneSummary[] };
  asks: { args: undefined; value: Ask[] | undefined };
  spent_today: { args: undefined; value: Total | undefined };
  changes: { args: undefined; value: TurnSummary[] | undefined };
  triplets: { args: undefined; value: Sighting[] | undefined };
  /** Counts changes to memory, for a view to read again by. */
  memory_changes: { args: undefined; value: number };
}

export type FeedName = keyof Feeds;
export type FeedArgs<Name extends FeedName> = Feeds[Name]['args'];
export type FeedValue<Name extends FeedName> = Feeds[Name]['value'];
export type FeedCatalog = { [Name in FeedName]: (args: FeedArgs<Name>) => Feed<FeedValue<Name>> };

export function feedCatalog(engine: Engine): FeedCatalog {
  const host = new HostMonitor();
  return {
    host: () => host.feed,
    processes: () => processesFeed(engine.processes),
    process_output: (args) => outputFeed(engine.processes, args),
    lanes: () => engine.agents.feed(),
    asks: () => engine.inbox.feed(),
    spent_today: () => engine.budget.ledger.today(),
    changes: () => engine.undo.feed(),
    triplets: () => engine.memory.sightings(),
    memory_changes: () => engine.store.changes('memory'),
  };
}
