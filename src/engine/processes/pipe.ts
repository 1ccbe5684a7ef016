import { closeSync, constants, openSync, readSync, unlinkSync } from 'node:fs';
import { Socket, type SocketConstructorOpts } from 'node:net';
import { codeOf } from '../errors.ts';
import { KiB } from '../text/units.ts';
import { type RedactingSink, type Redactor, redacting } from '../vault/redactor.ts';

/** Takes a chunk of output, which it must copy: the next read overwrites it. */
export type Sink = (bytes: Buffer) => void;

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
  readonly #socket: Socket;
  readonly #redacting: RedactingSink;

  /** Opens the named pipe at `path`, and removes the name. Nothing reaches the sink unredacted. */
  constructor(path: string, sink: Sink, redactor: () => Redactor) {
    this.sink = sink;
    this.#redacting = redacting(redactor, (bytes) => this.sink(bytes));
    this.#readEnd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    this.writeEnd = openSync(path, constants.O_WRONLY);
    unlinkSync(path);
    const onread = { buffer, callback: (length: number): boolean => this.#take(length) };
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

  #take(length: number): boolean {
    this.bytesRead += length;
    this.#redacting.write(buffer.subarray(0, length));
    return true;
  }
}
