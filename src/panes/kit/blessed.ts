// Stands in for `blessed`, which would take the terminal over. The widgets only need a size and somewhere to draw.

export interface Widget {
  width: number;
  height: number;
  content: string;
  attach?: () => void;
}

export function Node(): void {}

export function Box(this: Widget, { width, height }: Widget): void {
  Object.assign(this, { width, height, content: '' });
}

Box.prototype = Object.assign(Object.create(Node.prototype), {
  on(this: Widget, _event: 'attach', listener: () => void): void {
    this.attach = listener;
  },
  setContent(this: Widget, content: string): void {
    this.content = content;
  },
  clearPos(): void {},
  _render(): void {},
});
