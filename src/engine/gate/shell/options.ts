/** A command's arguments, read the way getopt reads them. */
export class Options {
  readonly operands: string[] = [];
  /** Each option in order, with `-rf` taken apart. */
  readonly given: [name: string, value: string][] = [];

  /** `valued` lists the options that take a value. With `inOrder`, the first operand ends the options. */
  constructor(args: readonly string[], valued = '', inOrder = false) {
    const takesValue = (name: string): boolean => ` ${valued} `.includes(` ${name} `);
    for (let index = 0; index < args.length; index++) {
      const arg = args[index] as string;
      const isOperand = arg[0] !== '-' || arg === '-';
      if (arg === '--' || (isOperand && inOrder)) {
        this.operands.push(...args.slice(isOperand ? index : index + 1));
        break;
      }
      if (isOperand) this.operands.push(arg);
      else if (arg[1] === '-' || takesValue(arg)) {
        const [, name = arg, value] = /^([^=]*)=(.*)$/s.exec(arg) ?? [];
        this.given.push([name, value ?? (takesValue(name) ? (args[++index] ?? '') : '')]);
      } else {
        for (let at = 1; /[a-z\d]/i.test(arg[at] ?? ''); at++) {
          const name = `-${arg[at]}`;
          this.given.push([name, takesValue(name) ? arg.slice(at + 1) || (args[++index] ?? '') : '']);
          if (takesValue(name)) break;
        }
      }
    }
  }

  /** The values of any of the listed options. */
  values(list: string): string[] {
    return this.given.filter(([name]) => ` ${list} `.includes(` ${name} `)).map(([, value]) => value);
  }

  value(list: string): string | undefined {
    return this.values(list).at(-1);
  }

  has(list: string): boolean {
    return this.values(list).length > 0;
  }
}
