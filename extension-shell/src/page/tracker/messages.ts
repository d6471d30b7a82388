// Follows questions to workers, sockets and ports. An answer may never come, so it is awaited only for a time.

import { causeNow, currentAction, hold, release, type Task } from './causes';
import { type Loose, listen, now } from './natives';
import { after, untilEvent } from './requests';
import { notePost } from './timers';

/** What one exchange counts for in its chain, so that an endless conversation ends. */
const EXCHANGE_MS = 100;
/** How long a new socket may take to open and say something unasked. */
const GREETING_MS = 500;

const listenedTo = new WeakSet<EventTarget>();
const greetings = new WeakMap<EventTarget, Task | undefined>();
/** Whether each target has ever answered, since we first asked it something. */
const hasAnswered = new WeakMap<EventTarget, boolean>();
let mayHaveOlderListeners = false;

function awaitAnswer(target: Loose, label: string, ms?: number): Task | undefined {
  const cause = causeNow();
  if (!cause) return undefined;
  const { answerMs, chainMs } = cause.origin.action.limits;
  const next = { origin: cause.origin, waited: cause.waited + EXCHANGE_MS };
  const task = hold(next, label, next.waited <= chainMs, now() + (ms ?? answerMs));
  task.isRemote = true;
  // Nobody waits for an answer that nothing listens for, as with a beacon. Where we came too late to know, a
  // target gets one chance.
  const mayBeHeard = mayHaveOlderListeners && hasAnswered.get(target) !== false;
  task.matters = () => mayBeHeard || listenedTo.has(target) || !!target.onmessage;
  if (!hasAnswered.has(target)) {
    hasAnswered.set(target, false);
    listen(target, 'message', () => hasAnswered.set(target, true));
  }
  untilEvent(
    target,
    ['message', 'error', 'close'],
    task,
    () => !(target instanceof WebSocket && currentAction()?.limits.chattySockets),
  );
  return task;
}

export function noteMessageListener(target: EventTarget): void {
  listenedTo.add(target);
  if (target instanceof WebSocket && target.readyState === WebSocket.CONNECTING && !greetings.has(target)) {
    const greeting = awaitAnswer(target, '', GREETING_MS);
    greetings.set(target, greeting);
  }
}

/** `isLate` if the page's scripts ran before ours. */
export function followMessages(isLate: boolean): void {
  mayHaveOlderListeners = isLate;
  after(Worker.prototype, ['postMessage'], (worker) => awaitAnswer(worker, "a worker's answer"));
  after(WebSocket.prototype, ['send'], (socket) => {
    awaitAnswer(socket, "a WebSocket's answer");
    release(greetings.get(socket));
  });
  after(MessagePort.prototype, ['postMessage'], (port, _, [data]) => {
    // A scheduler posts nothing of substance; anything else is a question to a worker or a frame.
    if (data && typeof data === 'object') awaitAnswer(port, "a message's answer");
    const cause = causeNow();
    if (cause) notePost(cause);
  });
}
