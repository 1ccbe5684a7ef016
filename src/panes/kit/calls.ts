import { type DependencyList, useEffect, useState } from 'react';
import { messageOf } from '../../engine/errors.ts';
import { usePlace } from './surface.ts';

/** The result of a call, made again when `inputs` change. The last result stays until the next arrives. */
export function useCall<Result>(
  call: () => Promise<Result>,
  inputs: DependencyList,
): { result?: Result; error?: string } {
  const [state, setState] = useState<{ result?: Result; error?: string }>({});
  useEffect(() => {
    let isCurrent = true;
    call().then(
      (result) => isCurrent && setState({ result }),
      (error) => isCurrent && setState({ error: messageOf(error) }),
    );
    return () => {
      isCurrent = false;
    };
  }, inputs);
  return state;
}

/** Runs an action for a key, and says in the status line what came of it. Resolves to whether it worked. */
export function useAction(): (name: string, input: object) => Promise<boolean> {
  const { client, screen } = usePlace();
  return async (name, input) => {
    try {
      const result = await client.call(name, input);
      screen.notify(client.actions.find((action) => action.name === name)?.text(result) ?? '');
      return true;
    } catch (error) {
      screen.notify(messageOf(error));
      return false;
    }
  };
}
