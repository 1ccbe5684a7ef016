import { decodePrintableKey, Input, matchesKey, renderFakeCursor } from '@earendil-works/pi-tui';
import { type ReactNode, useState } from 'react';
import { counted } from '../../engine/text/units.ts';
import { Lines } from './frame.tsx';
import { chalk } from './marks.ts';
import { useHandler, usePlace } from './surface.ts';

interface FieldProps {
  /** Styled text before the field. */
  label: string;
  value: string;
  onChange(value: string): void;
  placeholder?: string;
  /** Shown after what was typed. */
  note?: string;
  modal?: boolean;
}

const [CURSOR_START = '', CURSOR_END = ''] = renderFakeCursor('\n').split('\n');

/** One line of text with the keyboard. The editing is Pi's, so its keys, undo and pasting are the familiar ones. */
export function Field({ label, value, onChange, placeholder = '', note = '', modal }: FieldProps): ReactNode {
  const { theme, width } = usePlace();
  const [input] = useState(() => {
    const created = new Input({ prompt: label });
    created.handleInput(`\x1b[200~${value}\x1b[201~`);
    return created;
  });
  const [, redraw] = useState({});

  useHandler({
    modal,
    text(data) {
      if (matchesKey(data, 'escape') || matchesKey(data, 'ctrl+c')) return false;
      input.handleInput(data);
      if (input.getValue() !== value) onChange(input.getValue());
      redraw({});
      return true;
    },
  });

  if (!value) return <Lines lines={[label + chalk.inverse(' ') + theme.fg('dim', placeholder)]} />;
  const [before = '', rest = ''] = (input.render(width - (note ? note.length + 1 : 0))[0] ?? '').split(CURSOR_START);
  const [under = '', after = ''] = rest.split(CURSOR_END);
  return <Lines lines={[`${before}${chalk.inverse(under)}${after.trimEnd()}${note && ` ${theme.fg('dim', note)}`}`]} />;
}

const PASTE = /^\x1b\[200~(.*)\x1b\[201~$/s;
const MOST_DOTS = 40;

/** A field for a secret. It is never drawn, and a pasted one keeps its lines, which Pi's field would join. */
export function MaskedField({ label, value, onChange, placeholder = '', modal }: FieldProps): ReactNode {
  const { theme } = usePlace();
  useHandler({
    modal,
    text(data) {
      const typed = decodePrintableKey(data) ?? data;
      const pasted = PASTE.exec(data)?.[1]?.replace(/\r\n?/g, '\n').replace(/\n$/, '');
      if (matchesKey(data, 'backspace')) onChange([...value].slice(0, -1).join(''));
      else if (matchesKey(data, 'ctrl+u')) onChange('');
      else if (pasted !== undefined || !/\p{Cc}/u.test(typed)) onChange(value + (pasted ?? typed));
      else return false;
      return true;
    },
  });
  const { length } = [...value];
  const note = theme.fg('dim', length ? ` ${counted(length, 'character')}` : placeholder);
  return <Lines lines={[`${label}${'•'.repeat(Math.min(length, MOST_DOTS))}${chalk.inverse(' ')}${note}`]} />;
}
