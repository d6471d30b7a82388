// Follows timers, animation frames and scheduler messages.

import { type Cause, causeNow, currentAction, enter, hold, release, repeats, type Task } from './causes';
import { apply, attempt, type Loose, now, wrap } from './natives';

/** What one turn counts for in its chain, so that a loop of short turns also ends. */
const LEAST_TIMER_MS = 10;
const FRAME_MS = 20;
const MESSAGE_MS = 2;
/** Longer timers are time-outs and keep-alives, not work to come. */
const WORTH_NAMING_MS = 30_000;

/** A longer timer is seldom a part of drawing a page. */
const NEAR_MS = 300;

let lastFrameRequest = Number.NEGATIVE_INFINITY;

export const hasFrameLoop = () => now() - lastFrameRequest < 100;

function schedule(cause: Cause, step: unknown, delay: number, label: string, isTurn = false): Task | undefined {
  const { timerMs, chainMs, repeatMs } = cause.origin.action.limits;
  const turns = isTurn ? (cause.turns ?? 0) + 1 : 0;
  const next = { origin: cause.origin, waited: cause.waited + delay, step, before: cause, turns };
  const followed = delay <= timerMs && next.waited <= (repeats(cause, step) ? repeatMs : chainMs);
  return delay <= WORTH_NAMING_MS ? hold(next, label, followed) : undefined;
}

interface Kind {
  start: string;
  cancel: string[];
  ids: Map<unknown, Task>;
  delay: (args: Loose[]) => number;
  label: (delay: number) => string;
  repeating?: boolean;
  /** It is a frame or an idle callback, which a page may ask for again and again. */
  isTurn?: boolean;
}

function follow({ start, cancel, ids, delay, label, repeating, isTurn }: Kind): void {
  wrap(window, start, (call, args) => {
    const callback = args[0];
    if (typeof callback !== 'function') return call();
    const ms = delay(args);
    const plan = (cause: Cause | null | undefined) => {
      const task = cause ? schedule(cause, callback, ms, label(ms), isTurn) : undefined;
      if (task) task.isRemote = ms > NEAR_MS;
      // A clock or a poller that starts with the page is not part of its loading.
      if (task && repeating && cause?.origin.action.adoptsAll) task.followed = false;
      if (task && !repeating) task.dueAt = now() + ms;
      if (task) ids.set(id, task);
    };
    const onRun = () => {
      const task = ids.get(id);
      if (task) ids.delete(id);
      if (currentAction()) {
        enter(task?.cause ?? null);
        if (repeating && task?.followed) plan(task.cause);
        else if (repeating && task) ids.set(id, task);
        if (!repeating || task?.followed) release(task);
      }
    };
    args[0] = function (this: unknown, ...given: unknown[]) {
      attempt(onRun);
      return apply(callback, this, given);
    };
    const id = call();
    plan(causeNow());
    return id;
  });
  for (const name of cancel) {
    wrap(window, name, (call, [id]) => {
      release(ids.get(id));
      ids.delete(id);
      return call();
    });
  }
}

export function followTimers(): void {
  const ids = new Map<unknown, Task>();
  const delay = ([, ms]: Loose[]) => Math.max(LEAST_TIMER_MS, (typeof ms === 'object' ? 0 : Number(ms)) || 0);
  follow({
    start: 'setTimeout',
    cancel: ['clearTimeout', 'clearInterval'],
    ids,
    delay,
    label: (ms) => `timer ${Math.round(ms)} ms`,
  });
  follow({ start: 'setInterval', cancel: [], ids, delay, label: (ms) => `interval ${ms} ms`, repeating: true });
  follow({
    start: 'requestAnimationFrame',
    cancel: ['cancelAnimationFrame'],
    ids: new Map(),
    delay: () => {
      lastFrameRequest = now();
      return FRAME_MS;
    },
    label: () => 'animation frames',
    isTurn: true,
  });
  follow({
    start: 'requestIdleCallback',
    cancel: ['cancelIdleCallback'],
    ids: new Map(),
    delay: () => 3 * FRAME_MS,
    label: () => 'idle callback',
    isTurn: true,
  });
}

/** Schedulers such as React's post to themselves, to handlers that may be older than our wrappers. */
export function notePost(cause: Cause): void {
  const { action } = cause.origin;
  const next = { origin: cause.origin, waited: cause.waited + MESSAGE_MS };
  if (cause.origin.caused && next.waited <= action.limits.chainMs) action.posted = next;
}
