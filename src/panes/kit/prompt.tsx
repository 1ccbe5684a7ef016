import { type ReactNode, useState } from 'react';
import { Field, MaskedField } from './field.tsx';
import { useHandler, usePlace } from './surface.ts';

interface PromptProps {
  label: string;
  placeholder?: string;
  /** What it starts with. */
  initial?: string;
  masked?: boolean;
  /** What Enter does, for the hint. */
  verb: string;
  onSubmit(text: string): void;
  onCancel(): void;
}

/** One line to fill in, which has the keyboard until Enter or Esc. */
export function Prompt({ label, placeholder, initial = '', masked, verb, onSubmit, onCancel }: PromptProps): ReactNode {
  const { theme } = usePlace();
  const [text, setText] = useState(initial);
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

/** Asks for a typed yes before something that cannot be undone. */
export function Confirm({
  question,
  onYes,
  onCancel,
}: {
  question: string;
  onYes(): void;
  onCancel(): void;
}): ReactNode {
  const answer = (text: string): void => (/^y(es)?$/i.test(text.trim()) ? onYes() : onCancel());
  return <Prompt label={question} placeholder="type yes" verb="answer" onSubmit={answer} onCancel={onCancel} />;
}
