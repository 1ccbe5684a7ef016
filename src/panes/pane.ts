import type { Theme } from '@earendil-works/pi-coding-agent';
import type { ReactNode } from 'react';
import type { FeedName, FeedValue } from '../engine/feeds/catalog.ts';
import type { Overlay } from './kit/surface.ts';

/** A view of one feed, for the sidebar. */
export interface Pane<Data = unknown> {
  title: string;
  feed?: FeedName;
  /** Rows that it has content for, none if it is empty, and more that it could use. */
  demand(data: Data): { rows: number; spare?: number };
  /** What it says in the status line when there is no room for panes. */
  summary?(data: Data, theme: Theme): string | undefined;
  View(props: { data: Data }): ReactNode;
  /** What zooming opens, if not the same view at full size. */
  zoom?(): Overlay;
}

export function pane<Name extends FeedName>(declaration: Pane<FeedValue<Name>> & { feed: Name }): Pane {
  return declaration;
}
