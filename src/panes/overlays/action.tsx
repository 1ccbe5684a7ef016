import { wrapTextWithAnsi } from '@earendil-works/pi-tui';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { ActionInfo } from '../../engine/actions/action.ts';
import { messageOf } from '../../engine/errors.ts';
import type { JsonSchema } from '../../engine/schema.ts';
import { oneLine, plainText } from '../../engine/text/escapes.ts';
import { Field, MaskedField } from '../kit/field.tsx';
import { Empty, Fault, Frame, Lines } from '../kit/frame.tsx';
import { Pager } from '../kit/pager.tsx';
import { type Overlay, useHandler, usePlace } from '../kit/surface.ts';

type Texts = Record<string, string>;
type Outcome = { progress: string } | { error: string };

const WIDTH = 96;

const fieldsOf = ({ input }: ActionInfo): [string, JsonSchema][] => Object.entries(input.properties);

/** What was typed, as the field's type. Text that is not of that type is passed on, for the action to refuse. */
function typedAs({ type, items }: JsonSchema, text: string): unknown {
  if (items)
    return text
      .split(/[\s,]+/)
      .filter(Boolean)
      .map((item) => typedAs(items, item));
  try {
    return type === 'string' ? text : JSON.parse(text);
  } catch {
    return text;
  }
}

function Form({
  action,
  error,
  onSubmit,
}: {
  action: ActionInfo;
  error?: string;
  onSubmit(input: object): void;
}): ReactNode {
  const { theme } = usePlace();
  const fields = fieldsOf(action);
  const [texts, setTexts] = useState<Texts>({});
  const [current, setCurrent] = useState(0);
  const step = (by: number) => (): void => setCurrent((current + by + fields.length) % fields.length);
  const submit = (): void => {
    const filled = fields.filter(([name]) => texts[name]?.trim());
    onSubmit(Object.fromEntries(filled.map(([name, schema]) => [name, typedAs(schema, texts[name]?.trim() ?? '')])));
  };
  useHandler({
    bindings: [
      { keys: ['enter'], hint: 'run', run: submit },
      { keys: ['tab', 'down'], hint: fields.length > 1 ? 'next field' : undefined, run: step(1) },
      { keys: ['shift+tab', 'up'], run: step(-1) },
    ],
  });

  const cells = Math.max(...fields.map(([name]) => name.length)) + 3;
  return (
    <>
      {fields.map(([name, { description = '', writeOnly }], index) => {
        const Input = writeOnly ? MaskedField : Field;
        const required = (action.input as JsonSchema).required?.includes(name);
        const label = theme.fg(index === current ? 'accent' : 'muted', `${name}${required ? '*' : ''}`.padEnd(cells));
        const onChange = (text: string): void => setTexts({ ...texts, [name]: text });
        return index === current ? (
          <Input key={name} label={label} value={texts[name] ?? ''} placeholder={description} onChange={onChange} />
        ) : (
          <Lines
            key={name}
            lines={[label + ((writeOnly && texts[name] ? '•••' : texts[name]) || theme.fg('dim', ` ${description}`))]}
          />
        );
      })}
      {error && <Fault>{error}</Fault>}
    </>
  );
}

function Result({ text }: { text: string }): ReactNode {
  const { width } = usePlace();
  return <Pager lines={wrapTextWithAnsi(plainText(text), width)} />;
}

function resultOverlay(action: ActionInfo, text: string): Overlay {
  const height = wrapTextWithAnsi(plainText(text), WIDTH - 24).length + 2;
  const view = (
    <Frame title={action.title}>
      <Result text={text} />
    </Frame>
  );
  return { name: action.name, size: { width: WIDTH, height }, view };
}

/** Asks for an action's input if it has any, runs it, and shows what it gave. Closing it cancels the call. */
function Runner({ action }: { action: ActionInfo }): ReactNode {
  const { client, screen } = usePlace();
  const hasFields = fieldsOf(action).length > 0;
  const [outcome, setOutcome] = useState<Outcome>();
  const running = useRef<AbortController>(undefined);

  async function run(input: object): Promise<void> {
    if (running.current) return;
    running.current = new AbortController();
    const { signal } = running.current;
    setOutcome({ progress: 'Working…' });
    try {
      const result = await client.call(action.name, input, {
        signal,
        progress: (progress) => setOutcome({ progress }),
      });
      if (!signal.aborted) screen.open(resultOverlay(action, action.text(result)));
    } catch (error) {
      setOutcome({ error: messageOf(error) });
    }
    running.current = undefined;
  }

  // An action with no input runs once, when the overlay opens.
  useEffect(() => {
    if (!hasFields) void run({});
    return () => running.current?.abort();
  }, []);

  const error = outcome && 'error' in outcome ? outcome.error : undefined;
  return (
    <Frame title={action.title} note={action.name}>
      {hasFields ? <Form action={action} error={error} onSubmit={run} /> : error && <Result text={error} />}
      {outcome && 'progress' in outcome && <Empty>{oneLine(outcome.progress)}</Empty>}
    </Frame>
  );
}

export function actionOverlay(action: ActionInfo): Overlay {
  return {
    name: action.name,
    size: { width: WIDTH, height: fieldsOf(action).length + 5 },
    view: <Runner action={action} />,
  };
}
