import type { ExtensionAPI, ExtensionContext } from '@earendil-works/pi-coding-agent';
import type { Answer, Ask } from '../asks/ask.ts';
import { headlineOf } from '../asks/report.ts';
import type { Engine } from '../engine.ts';
import type { Stop } from '../feeds/feed.ts';
import { keyLabel } from '../settings/keys.ts';
import { fit } from '../text/cells.ts';
import { isOneShot } from './process-notices.ts';

const NOTICE = 'inbox';
/** Opening the database can wait until the first prompt is on its way. */
const WATCH_AFTER_MS = 300;

function lateAnswer({ asker, why, detail }: Ask, { choice, text }: Answer): string {
  const verdict = { reply: `The answer: ${text}`, deny: `The user denied it. ${text}` }[choice as string];
  const subject = `${asker} asked this before a restart:\n${why}\n${detail}`;
  return `${subject.trim()}\n\n${verdict?.trim() ?? 'The user has now allowed it. If it is still wanted, make the same call again.'}`;
}

/** Shows the conversation that something waits, without touching its keyboard, and passes on answers that came late. */
export function reportAsks(pi: ExtensionAPI, { inbox, store, settings }: Engine): void {
  let stops: Stop[] = [];

  function showFirst({ ui }: ExtensionContext, [ask, ...others]: Ask[]): void {
    if (!ask) {
      ui.setWidget(NOTICE, undefined);
      return;
    }
    const [key] = settings.values.tui_mode === 'fullscreen' ? settings.values.keys.inbox : [];
    const how = ` ${key ? keyLabel(key) : '/inbox'} answers${others.length ? ` (+${others.length})` : ''}: `;
    ui.setWidget(NOTICE, (_, theme) => ({
      render: (width) => [fit(` ${theme.fg('warning', `◆${how}`)}${theme.fg('muted', headlineOf(ask))}`, width)],
      invalidate() {},
    }));
  }

  async function passOnLateAnswers(context: ExtensionContext, mayWake: boolean): Promise<void> {
    for (const { ask, answer } of await inbox.takeLateAnswers(context.sessionManager.getSessionId())) {
      const message = { customType: NOTICE, content: lateAnswer(ask, answer), display: true };
      pi.sendMessage(message, { triggerTurn: mayWake && ask.asker === 'Pi', deliverAs: 'followUp' });
    }
  }

  function watch(context: ExtensionContext): void {
    const passOn = (mayWake: boolean): void => void passOnLateAnswers(context, mayWake).catch(() => {});
    if (store.exists) passOn(false);
    stops.push(store.bells.on('asks', () => passOn(true)));
    if (context.mode === 'tui') stops.push(inbox.feed().subscribe((asks) => asks && showFirst(context, asks)));
  }

  pi.on('session_start', (_, context) => {
    if (isOneShot(context)) inbox.attended = false;
    else {
      const timer = setTimeout(watch, WATCH_AFTER_MS, context).unref();
      stops = [() => clearTimeout(timer)];
    }
    if (context.mode !== 'rpc') return;
    stops.push(inbox.raised.on((ask) => context.ui.notify(`${headlineOf(ask)} · /answer ${ask.id} ANSWER`, 'warning')));
  });
  pi.on('session_shutdown', () => {
    for (const stop of stops.splice(0)) stop();
  });
}
