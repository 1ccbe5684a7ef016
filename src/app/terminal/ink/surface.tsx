import { EventEmitter } from 'node:events';
import { Box, type Instance, render, Text } from 'ink';
import { Component, type ReactNode } from 'react';
import { messageOf } from '../../../engine/errors.ts';
import { oneLine } from '../../../engine/text/escapes.ts';
import { KeyHandlers } from '../../../panes/kit/keys.ts';
import { type Place, PlaceContext } from '../../../panes/kit/surface.ts';
import type { Layer } from '../compositor/compositor.ts';
import type { Mouse } from '../input.ts';
import type { Rect } from '../layout.ts';

/** A fault in one view must not take the conversation down with it. */
class Boundary extends Component<{ children: ReactNode }, { fault?: string }> {
  override state: { fault?: string } = {};

  static getDerivedStateFromError(error: unknown): { fault: string } {
    return { fault: oneLine(messageOf(error)) };
  }

  override render(): ReactNode {
    return this.state.fault === undefined ? this.props.children : <Text> This view failed: {this.state.fault}</Text>;
  }
}

/** One Ink root, drawing into a layer of the compositor and not to the terminal. */
export class Surface {
  readonly keys = new KeyHandlers();
  layer: Layer = { x: 0, y: 0, width: 0, height: 0, lines: [] };
  readonly #stdout: NodeJS.WriteStream;
  #place: Place;
  #view: ReactNode;
  #ink: Instance | undefined;
  #disposed = false;

  constructor(shared: Pick<Place, 'client' | 'theme' | 'screen'>, onFrame: () => void) {
    this.#place = { ...shared, keys: this.keys, width: 0, height: 0, focused: false };
    // In debug mode Ink writes each frame whole, as plain rows.
    const write = (frame: string, done?: () => void): boolean => {
      if (frame && !this.#disposed) {
        this.layer = { ...this.layer, lines: frame.split('\n') };
        onFrame();
      }
      done?.();
      return true;
    };
    this.#stdout = Object.assign(new EventEmitter(), { write, columns: 1, rows: 1 }) as unknown as NodeJS.WriteStream;
  }

  show(view: ReactNode, { x, y, width, height }: Rect, focused: boolean): void {
    this.#view = view;
    this.layer = { ...this.layer, x, y, width, height };
    Object.assign(this.#stdout, { columns: width, rows: height });
    const place = this.#place;
    const moved = place.width !== width || place.height !== height || place.focused !== focused;
    if (moved) this.#place = { ...place, width, height, focused };
    this.#render();
  }

  /** The theme object stays the same when its colours change, so every view has to be told. */
  restyle(): void {
    this.#place = { ...this.#place };
    this.#render();
  }

  press(data: string): boolean {
    const handled = this.keys.press(data);
    // At once, so that the next key, which may be in the same read, meets the new state.
    if (handled) this.#render();
    return handled;
  }

  point({ kind, x, y }: Mouse, wasFocused = true): void {
    if (kind === 'wheelUp' || kind === 'wheelDown') this.press(kind);
    else if (kind === 'press' && this.keys.click({ x: x - this.layer.x, y: y - this.layer.y, wasFocused }))
      this.#render();
  }

  dispose(): void {
    this.#disposed = true;
    this.#ink?.unmount();
  }

  #render(): void {
    if (this.#disposed) return;
    const tree = (
      <PlaceContext value={this.#place}>
        <Box width={this.#place.width} height={this.#place.height} flexDirection="column" overflow="hidden">
          <Boundary>{this.#view}</Boundary>
        </Box>
      </PlaceContext>
    );
    this.#ink?.rerender(tree);
    this.#ink ??= render(tree, {
      stdout: this.#stdout,
      stderr: this.#stdout,
      stdin: new EventEmitter() as NodeJS.ReadStream,
      debug: true,
      patchConsole: false,
      exitOnCtrlC: false,
      isScreenReaderEnabled: false,
    });
  }
}
