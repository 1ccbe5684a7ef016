import { type ReactNode, useState } from 'react';
import { messageOf } from '../../engine/errors.ts';
import { oneLine } from '../../engine/text/escapes.ts';
import { counted } from '../../engine/text/units.ts';
import { describeRewind, type FileOutcome, type Rewind } from '../../engine/undo/rewind.ts';
import { isPossible } from '../../engine/undo/types.ts';
import { useCall } from '../kit/calls.ts';
import { WithDiff } from '../kit/diff-view.tsx';
import { Empty, Fault, Frame, Lines, Room } from '../kit/frame.tsx';
import { type Overlay, useHandler, usePlace } from '../kit/surface.ts';
import { type Column, Table } from '../kit/table.tsx';

const LOOKS = {
  restore: ['restore', 'success'],
  merge: ['merge', 'accent'],
  delete: ['delete', 'error'],
  conflict: ['keep', 'warning'],
  lost: ['keep', 'warning'],
} as const;

interface RewindProps {
  title: string;
  action: 'undo' | 'redo' | 'session';
  input: object;
}

function Choosing({ plan, action, input }: Omit<RewindProps, 'title'> & { plan: Rewind }): ReactNode {
  const { theme, client, screen, height } = usePlace();
  const [files, setFiles] = useState(plan.files);
  const [selected, select] = useState(0);
  const [isWorking, setWorking] = useState(false);
  const current = files[selected];
  const paths = files.filter(({ chosen }) => chosen).map(({ path }) => path);

  async function apply(conversation: boolean): Promise<void> {
    setWorking(true);
    try {
      // By its id, because another turn may have ended since the preview.
      const choices = { ...input, ...(action !== 'redo' && { id: plan.id, conversation }), paths };
      const done = (await client.call(action as string, choices)) as Rewind;
      screen.close();
      screen.report(describeRewind(done));
    } catch (error) {
      screen.notify(messageOf(error));
      setWorking(false);
    }
  }
  const toggle = (): void =>
    setFiles(files.map((file) => (file === current && isPossible(file) ? { ...file, chosen: !file.chosen } : file)));
  useHandler({
    bindings: isWorking
      ? []
      : [
          { keys: ['enter'], hint: `put back ${counted(paths.length, 'file')}`, run: () => void apply(false) },
          ...(plan.conversation ? [{ keys: ['c' as const], hint: 'chat too', run: () => void apply(true) }] : []),
          { keys: ['space'], hint: current && 'tick', run: toggle },
        ],
  });

  const columns: Column<FileOutcome>[] = [
    { title: '', cell: ({ chosen }) => (chosen ? theme.fg('success', '✓') : theme.fg('dim', '·')) },
    {
      title: '',
      cell: ({ chosen, outcome }) =>
        theme.fg(chosen || !isPossible({ outcome }) ? LOOKS[outcome][1] : 'dim', chosen ? LOOKS[outcome][0] : 'keep'),
    },
    { title: 'File', cell: ({ path, note }) => `${oneLine(path)}  ${theme.fg('dim', note)}`, grow: true },
  ];
  return (
    <>
      <Lines
        lines={[`${plan.agent && theme.bold(`${oneLine(plan.agent)} `)}${theme.fg('muted', oneLine(plan.task))}`]}
      />
      <Room height={height - 2}>
        <WithDiff rows={Math.max(1, files.length)} shown={current && { before: current.now, after: current.next }}>
          {files.length === 0 && <Empty>The files are as they were already.</Empty>}
          <Table rows={files} columns={columns} selected={selected} onSelect={select} rowsOnly />
        </WithDiff>
      </Room>
      <Empty>Not covered: ignored files, files over 10 MiB, and background processes.</Empty>
    </>
  );
}

function Preview({ title, action, input }: RewindProps): ReactNode {
  const { client } = usePlace();
  const { result, error } = useCall(
    () => client.call(action as string, { ...input, preview: true }) as Promise<Rewind>,
    [],
  );
  return (
    <Frame title={title} note={result && counted(result.files.length, 'file')}>
      {result ? (
        <Choosing plan={result} action={action} input={input} />
      ) : error ? (
        <Fault>{error}</Fault>
      ) : (
        <Empty>Looking…</Empty>
      )}
    </Frame>
  );
}

/** Shows what would happen to each file, and puts back those that are ticked. */
export function rewindOverlay(title: string, action: RewindProps['action'], input: object = {}): Overlay {
  return { name: title, view: <Preview title={title} action={action} input={input} /> };
}
