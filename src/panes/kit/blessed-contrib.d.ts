declare module 'blessed-contrib/lib/widget/sparkline.js' {
  export default class Sparkline {
    constructor(options: { width: number; height: number });
    content: string;
    setData(titles: string[], datasets: number[][]): void;
  }
}

declare module 'blessed-contrib/lib/widget/charts/line.js' {
  export default class Line {
    constructor(options: Record<string, unknown>);
    content: string;
    ctx: { clearRect(): void };
    attach(): void;
    setData(series: { x: string[]; y: number[]; style: { line: string } }[]): void;
    render(): void;
  }
}
