import { closeSync, readSync } from 'node:fs';
import { Socket, type SocketConstructorOpts } from 'node:net';
import { codeOf } from '../errors.ts';
import { KiB } from '../text/units.ts';
import { type RedactingSink, type Redactor, redacting } from '../vault/redactor.ts';
import type { Fifo } from './fifos.ts';

/** Takes a chunk of output, which it must copy: the next read overwrites it. */
export type Sink = (bytes: Buffer) => void;

const FLOOD_GAP_MS = 0.5;
/** Less time than a fast writer needs to fill the pipe, and far less than any timer can wait. */
const BREATH_MS = 0.06;
const NEVER_WOKEN = new Int32Array(new SharedArrayBuffer(4));

const buffer = Buffer.allocUnsafeSlow(64 * KiB);

/**
 * The reading end of a real pipe. Node's own child pipes are sockets: a script cannot open
 * `/dev/stderr` on one, and every read allocates, which a flood of output pays for in time and memory.
 */
export class Pipe {
  /** Give this to the child, then close it here. */
  readonly writeEnd: number;
  /** Resolves once every writer has gone and everything is read. */
  readonly drained: Promise<void>;
  sink: Sink;
  bytesRead = 0;
  readonly #readEnd: number;
  #readAt = 0;
  readonly #socket: Socket;
  readonly #redacting: RedactingSink;

  /** Nothing reaches the sink unredacted. */
  constructor({ readEnd, writeEnd }: Fifo, sink: Sink, redactor: () => Redactor) {
    this.sink = sink;
    this.#redacting = redacting(redactor, (bytes) => this.sink(bytes));
    [this.#readEnd, this.writeEnd] = [readEnd, writeEnd];
    const onread = { buffer, callback: (length: number): boolean => this.#take(length) && this.#letFill(length) };
    this.#socket = new Socket({ fd: this.#readEnd, readable: true, writable: false, onread } as SocketConstructorOpts);
    this.drained = new Promise((resolve) => this.#socket.on('error', () => {}).once('close', () => resolve()));
    this.#socket.once('end', this.#redacting.end).resume();
  }

  get isOpen(): boolean {
    return !this.#socket.destroyed;
  }

  /** Reads what is in the pipe now, and closes it if no writer is left. */
  catchUp(): void {
    // Bounded, because a writer that is still there could keep it full for ever.
    for (let reads = 0; reads < 32 && this.isOpen; reads++) {
      try {
        const length = readSync(this.#readEnd, buffer);
        if (length === 0) this.close();
        else this.#take(length);
      } catch (error) {
        if (codeOf(error) !== 'EAGAIN') this.close();
        return;
      }
    }
  }

  close(): void {
    this.#socket.destroy();
    this.#redacting.end();
  }

  closeWriteEnd(): void {
    closeSync(this.writeEnd);
  }

  /** A flood written in small pieces would wake this process for each, at a cost to both. A breath lets them pile up. */
  #letFill(length: number): true {
    if (length < buffer.length / 4 && performance.now() - this.#readAt < FLOOD_GAP_MS)
      Atomics.wait(NEVER_WOKEN, 0, 0, BREATH_MS);
    this.#readAt = performance.now();
    return true;
  }

  #take(length: number): boolean {
    this.bytesRead += length;
    this.#redacting.write(buffer.subarray(0, length));
    return true;
  }
}
