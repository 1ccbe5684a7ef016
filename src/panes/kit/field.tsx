import { Input, matchesKey, renderFakeCursor } from '@earendil-works/pi-tui';
import { type ReactNode, useState } from 'react';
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
}

const [CURSOR_START = '', CURSOR_END = ''] = renderFakeCursor('\n').split('\n');

/** One line of text with the keyboard. The editing is Pi's, so its keys, undo and pasting are the familiar ones. */
export function Field({ label, value, onChange, placeholder = '', note = '' }: FieldProps): ReactNode {
  const { theme, width } = usePlace();
  const [input] = useState(() => {
    const created = new Input({ prompt: label });
    created.handleInput(`\x1b[200~${value}\x1b[201~`);
    return created;
  });
  const [, redraw] = useState({});

  useHandler({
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
