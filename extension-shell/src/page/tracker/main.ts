// Runs in the page's own world and follows the work that an action starts. It leaves no global behind.

import type { Limits } from '../../generated/page-types';
import { eventNames, type Order, type Report } from '../common/work';
import {
  Action,
  adopt,
  currentAction,
  noteActivity,
  requestsOf,
  setAction,
  spansOf,
  type Task,
  whenWorkEnds,
} from './causes';
import { followCopies, listenForCopies, noteInput } from './copies';
import { followInternals } from './internals';
import { followListeners } from './listeners';
import { followMessages } from './messages';
import { attempt, emit, epochOffset, listen, now, wrap } from './natives';
import { claim, followPrompts, listenForPrompts } from './prompts';
import { followRequests } from './requests';
import { followTimers, hasFrameLoop } from './timers';

const INPUT_EVENTS = ['pointerdown', 'pointerup', 'pointermove', 'keydown', 'keyup', 'beforeinput', 'wheel', 'drop'];
/** The core ends an action. These bound one that it could not, and the loading of a page that it did not ask for. */
const ACTION_MS = 120_000;
const LOAD_MS = 15_000;
const SOON_MS = 5000;
/** So many frames in a row are a loop, and no longer a wait for the next paint. */
const LOOP_TURNS = 4;

let observesLayout = false;
let reportedPost: Action['posted'];

function touch(): void {
  const action = currentAction();
  if (action) action.inputAt ??= now();
}

function report(action: Action): Report {
  if (action.inputAt !== undefined) noteActivity(action, action.root.origin, action.inputAt);
  action.inputAt = undefined;
  const tasks = [...action.tasks].filter((task) => task.cause.origin.caused && task.matters?.() !== false);
  const at = now();
  const isPending = ({ followed, until = at }: Task) => followed && until >= at;
  const pending = tasks.filter(isPending).map((task) => task.label);
  // The collector lets two messages pass between reports, so the posted one has arrived by the next.
  if (action.posted && action.posted === reportedPost) action.posted = undefined;
  reportedPost = action.posted;
  if (action.posted) pending.push('scheduled task');
  const soon = tasks.flatMap(({ followed, dueAt }) => (!followed && dueAt && dueAt - at < SOON_MS ? [dueAt - at] : []));
  const loops = ({ cause }: Task) => (cause.turns ?? 0) > LOOP_TURNS;
  const isAll = (test: (task: Task) => unknown) => !action.posted && tasks.filter(isPending).every(test);
  return {
    pending,
    onlyLoops: isAll(loops),
    onlyRemote: isAll((task) => loops(task) || task.isRemote),
    turns: Math.max(0, ...tasks.filter(isPending).map(({ cause }) => cause.turns ?? 0)),
    lastTimerIn: soon.length ? Math.max(0, ...soon) : undefined,
    unfollowed: tasks.filter((task) => task.label && !isPending(task)).map((task) => task.label),
    requests: requestsOf(action, true),
    backgroundRequests: requestsOf(action, false),
    caused: spansOf(action, true),
    background: spansOf(action, false),
    activeAt: Math.max(0, action.activeAt + epochOffset()),
    dismissed: action.dismissed,
    copied: action.copied,
    reactsInFrames: observesLayout || hasFrameLoop(),
  };
}

/** `limits` are for the loading of this document. */
export function install(channel: string, limits: Limits): void {
  const names = eventNames(channel);
  let installed = false;
  const probe = () => {
    installed = true;
  };
  addEventListener(names.report, probe, { capture: true, once: true });
  emit(window, names.order, { do: 'report', adopt: { arrivals: [], messagesNear: [] } });
  if (installed) return;

  const obey = (event: Event) => {
    const order = (event as CustomEvent<Order>).detail;
    const action = currentAction();
    if (order.do === 'begin') setAction(new Action(order.limits, now() + ACTION_MS));
    else if (order.do === 'end') setAction(undefined);
    else if (order.do === 'touch') touch();
    else if (order.do === 'claim') claim(action);
    else {
      if (action) adopt(action, order.adopt);
      emit(window, names.report, action ? report(action) : null);
    }
  };
  const onInput = (event: Event) => {
    if (!event.isTrusted) return;
    touch();
    noteInput(event);
  };
  const subscribe = () => {
    listen(window, names.order, obey);
    for (const type of INPUT_EVENTS) listen(window, type, onInput);
    listenForCopies();
    listenForPrompts();
  };
  followPrompts(names.prompt);
  subscribe();
  // document.open() removes every listener.
  new MutationObserver(() => attempt(subscribe)).observe(document, { childList: true });
  whenWorkEnds(() => emit(window, names.progress));

  followCopies();
  followInternals(names);
  followTimers();
  followRequests();
  const isLate = !!document.documentElement && document.URL !== 'about:blank';
  followMessages(isLate);
  followListeners(names.listener);
  observesLayout = isLate;
  for (const observer of [IntersectionObserver, ResizeObserver]) {
    wrap(observer.prototype, 'observe', (call) => {
      observesLayout = true;
      return call();
    });
  }
  // No mutation record tells of a new shadow root.
  wrap(Element.prototype, 'attachShadow', (call, _, host) => {
    const root = call();
    if (host.isConnected) emit(host, names.shadow);
    return root;
  });

  if (document.readyState === 'loading') {
    const loading = new Action(limits, now() + LOAD_MS);
    loading.adoptsAll = true;
    setAction(loading);
  }
}
