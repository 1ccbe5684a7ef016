import { type ReactNode, useState } from 'react';
import { Field, MaskedField } from './field.tsx';
import { useHandler, usePlace } from './surface.ts';

interface PromptProps {
  label: string;
  placeholder?: string;
  masked?: boolean;
  /** What Enter does, for the hint. */
  verb: string;
  onSubmit(text: string): void;
  onCancel(): void;
}

/** One line to fill in, which has the keyboard until Enter or Esc. */
export function Prompt({ label, placeholder, masked, verb, onSubmit, onCancel }: PromptProps): ReactNode {
  const { theme } = usePlace();
  const [text, setText] = useState('');
  useHandler({
    modal: true,
    bindings: [
      { keys: ['escape', 'ctrl+c'], hint: 'cancel', run: onCancel },
      { keys: ['enter'], hint: verb, run: () => onSubmit(text) },
    ],
  });
  const Input = masked ? MaskedField : Field;
  return (
    <Input label={theme.fg('accent', `${label} `)} value={text} onChange={setText} placeholder={placeholder} modal />
  );
}
