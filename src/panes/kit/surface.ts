import type { Theme } from '@earendil-works/pi-coding-agent';
import { type Context, createContext, type ReactNode, use, useLayoutEffect, useRef, useState } from 'react';
import type { Client } from '../../engine/client.ts';
import type { FeedName, FeedValue } from '../../engine/feeds/catalog.ts';
import type { Handler, KeyHandlers } from './keys.ts';

export interface Overlay {
  /** What the status line calls it. */
  name: string;
  view: ReactNode;
  /** At most this big, with everything behind it greyed. Without a size it fills the screen. */
  size?: { width: number; height: number };
  /** Leaves what is behind it in colour. */
  clear?: boolean;
  onClose?(): void;
}

/** What a view may ask of the screen that it is on. */
export interface Screen {
  open(overlay: Overlay): void;
  close(): void;
  /** A passing message in the status line. */
  notify(text: string): void;
  /** A message that stays, in the conversation. The model does not see it. */
  report(text: string): void;
}

/** Where a view is: its room, and all that it can reach. */
export interface Place {
  width: number;
  height: number;
  focused: boolean;
  /** Views name its roles, such as `accent` and `muted`, and never a colour. */
  theme: Theme;
  client: Client;
  screen: Screen;
  keys: KeyHandlers;
}

export const PlaceContext: Context<Place> = createContext(undefined as unknown as Place);

export const usePlace = (): Place => use(PlaceContext);

export function useHandler(handler: Handler): void {
  const { keys } = usePlace();
  const latest = useRef(handler);
  useLayoutEffect(() => {
    latest.current = handler;
  });
  useLayoutEffect(() => {
    keys.mounted.add(latest);
    return () => void keys.mounted.delete(latest);
  }, [keys]);
}

/** The latest value of a feed that takes no arguments; undefined until the first arrives. */
export function useFeed<Name extends FeedName>(name: Name | undefined): FeedValue<Name> | undefined {
  const { client } = usePlace();
  const [value, setValue] = useState<FeedValue<Name>>();
  useLayoutEffect(() => (name ? client.feed(name).subscribe(setValue) : undefined), [client, name]);
  return value;
}
