/** Cuts a stream of UTF-8 into lines at CR, LF and CRLF. `readline` also cuts at U+2028, which JSON may hold. */
export class LineSplitter {
  readonly #decoder = new TextDecoder();
  #unfinished = '';
  #afterReturn = false;

  decode(chunk: Uint8Array | string): string[] {
    const decoded = typeof chunk === 'string' ? chunk : this.#decoder.decode(chunk, { stream: true });
    if (!decoded) return [];
    const lines = (this.#afterReturn && decoded.startsWith('\n') ? decoded.slice(1) : decoded).split(/\r\n|\r|\n/);
    this.#afterReturn = decoded.endsWith('\r');
    lines[0] = this.#unfinished + lines[0];
    this.#unfinished = lines.pop() ?? '';
    return lines;
  }

  flush(): string[] {
    const last = this.#unfinished + this.#decoder.decode();
    this.#unfinished = '';
    return last ? [last] : [];
  }
}
