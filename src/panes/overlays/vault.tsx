import { type ReactNode, useState } from 'react';
import type { ResultOf } from '../../engine/actions/action.ts';
import { oneLine } from '../../engine/text/escapes.ts';
import { counted } from '../../engine/text/units.ts';
import { useAction, useCall } from '../kit/calls.ts';
import { Empty, Fault, Frame, Room } from '../kit/frame.tsx';
import { Confirm, Prompt } from '../kit/prompt.tsx';
import { type Overlay, useHandler, usePlace } from '../kit/surface.ts';
import { type Column, Table } from '../kit/table.tsx';

type Secret = ResultOf<'vault_list'>['items'][number];
type Step = { ask: 'name' | 'path' } | { ask: 'value' | 'deletion'; key: string };

function Vault({ start }: { start?: Step }): ReactNode {
  const { theme, client, height } = usePlace();
  const act = useAction();
  const [writes, setWrites] = useState(0);
  const [wanted, select] = useState(0);
  const [step, setStep] = useState(start);
  const { result, error } = useCall(() => client.call('vault_list', {}), [writes]);
  const items = result?.items ?? [];
  const selected = Math.min(wanted, items.length - 1);
  const current = items[selected];
  useHandler({
    bindings: [
      { keys: ['a'], hint: 'add', run: () => setStep({ ask: 'name' }) },
      { keys: ['i'], hint: 'import', run: () => setStep({ ask: 'path' }) },
      ...(current
        ? [{ keys: ['x' as const], hint: 'delete', run: () => setStep({ ask: 'deletion', key: current.key }) }]
        : []),
    ],
  });

  const cancel = (): void => setStep(undefined);
  const write = (name: string, input: object): void => {
    cancel();
    void act(name, input).then(() => setWrites((count) => count + 1));
  };
  const key = step && 'key' in step ? step.key : '';
  const prompts = {
    name: {
      label: 'Name:',
      verb: 'next',
      onSubmit: (text: string) => text.trim() && setStep({ ask: 'value', key: text.trim() }),
    },
    value: {
      label: `${oneLine(key)}:`,
      verb: 'store',
      masked: true,
      placeholder: 'type or paste it',
      onSubmit: (value: string) => value && write('vault_set', { key, value }),
    },
    path: {
      label: 'File:',
      verb: 'import',
      placeholder: '.env',
      onSubmit: (path: string) => write('vault_import', { path: path.trim() || '.env' }),
    },
  };
  const columns: Column<Secret>[] = [
    { title: 'Name', cell: ({ key }) => oneLine(key), most: 36 },
    { title: 'In a command', cell: ({ reference }) => theme.fg('muted', reference), grow: true },
    { title: '', cell: ({ redacted }) => (redacted ? '' : theme.fg('warning', 'not redacted')), from: 60 },
  ];
  return (
    <Frame title="Vault" note={result && counted(items.length, 'secret')}>
      <Room height={height - 2 - Number(Boolean(step))}>
        {error && <Fault>{error}</Fault>}
        {result && !current && <Empty>It is empty. a adds a secret, and i imports a .env file.</Empty>}
        {current && (
          <Table
            rows={items}
            columns={columns}
            selected={selected}
            onSelect={select}
            open={{ hint: 'replace', run: ({ key }) => setStep({ ask: 'value', key }) }}
            heading
          />
        )}
      </Room>
      {step?.ask === 'deletion' ? (
        <Confirm
          question={`Delete ${oneLine(key)} for good?`}
          onYes={() => write('vault_delete', { key })}
          onCancel={cancel}
        />
      ) : (
        step && <Prompt key={step.ask} {...prompts[step.ask]} onCancel={cancel} />
      )}
    </Frame>
  );
}

/** With a name, it asks for that secret's value at once. */
export function vaultOverlay(key?: string): Overlay {
  return {
    name: 'Vault',
    size: { width: 96, height: 18 },
    view: <Vault start={key ? { ask: 'value', key } : undefined} />,
  };
}
