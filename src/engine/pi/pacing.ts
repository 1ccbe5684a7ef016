import type { Dispatcher } from 'undici';

/** While a reply streams, it is read and drawn once in this long. Keys are still drawn at once. */
export const FRAME_MS = 40;
/** A reply shorter than this is never held up. */
const UNPACED_MS = 100;

export const pace = {
  /** Only a screen has frames; `-p` and RPC pass each token on as it comes. */
  enabled: false,
  /** When a paced reply last passed on what it had read. */
  deliveredAt: Number.NEGATIVE_INFINITY,
  /** Called once Pi has taken in a delivery. */
  afterDelivery: (): void => {},
};

type Controller = Dispatcher.DispatchController;
type Handler = Dispatcher.DispatchHandler;

/**
 * Reads an event stream a frame's worth at a time. Waking for each token costs more than all the
 * drawing does, so between frames the response is paused and the kernel holds what arrives.
 */
function paced(handler: Handler): Handler {
  let pacedFrom = Number.POSITIVE_INFINITY;
  let batch: Buffer[] = [];
  let resting: NodeJS.Timeout | undefined;
  let readerPaused = false;
  let forReader: Controller;

  const deliver = (): void => {
    if (batch.length === 0) return;
    const bytes = Buffer.concat(batch);
    batch = [];
    pace.deliveredAt = performance.now();
    handler.onResponseData?.(forReader, bytes);
    setImmediate(pace.afterDelivery);
  };
  const endFrame = (controller: Controller): void => {
    if (batch.length === 0 || controller.aborted) return;
    controller.pause();
    resting = setTimeout(() => {
      resting = undefined;
      // A pause only takes hold after one more chunk, which has waited here since.
      if (batch.length) setImmediate(endFrame, controller);
      if (!readerPaused) controller.resume();
    }, FRAME_MS);
    deliver();
  };
  const finish = (): void => {
    clearTimeout(resting);
    deliver();
  };

  /** The reader resumes whenever it is hungry, which must not cut a rest short. */
  const controllerForReader = (controller: Controller): Controller => {
    const own: Partial<Controller> = {
      abort: (reason) => controller.abort(reason),
      pause() {
        readerPaused = true;
        controller.pause();
      },
      resume() {
        readerPaused = false;
        if (!resting) controller.resume();
      },
    };
    return new Proxy(controller, { get: (_, key: keyof Controller) => own[key] ?? controller[key] });
  };

  return {
    onRequestStart: (...args) => handler.onRequestStart?.(...args),
    onRequestUpgrade: (...args) => handler.onRequestUpgrade?.(...args),
    onBodySent: (...args) => handler.onBodySent?.(...args),
    onRequestSent: () => handler.onRequestSent?.(),
    onResponseStarted: () => handler.onResponseStarted?.(),
    onResponseStart(controller, status, headers, statusText) {
      const isEventStream = String(headers['content-type']).startsWith('text/event-stream');
      if (isEventStream) pacedFrom = performance.now() + UNPACED_MS;
      forReader = isEventStream ? controllerForReader(controller) : controller;
      handler.onResponseStart?.(forReader, status, headers, statusText);
    },
    onResponseData(controller, chunk) {
      if (batch.length === 0 && performance.now() < pacedFrom) handler.onResponseData?.(forReader, chunk);
      else if (batch.push(chunk) === 1 && !resting) setImmediate(endFrame, controller);
    },
    onResponseEnd(controller, trailers) {
      finish();
      handler.onResponseEnd?.(controller, trailers);
    },
    onResponseError(controller, error) {
      finish();
      handler.onResponseError?.(controller, error);
    },
  };
}

export function withPacing(dispatcher: Dispatcher): Dispatcher {
  return dispatcher.compose(
    (dispatch) => (options, handler) => dispatch(options, pace.enabled ? paced(handler) : handler),
  );
}
