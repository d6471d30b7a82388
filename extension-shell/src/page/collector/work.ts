// Waits, with the tracker's help, for the work that an action started.

import type { Adoption, Limits, WaitOptions, WorkReport } from '../../generated/page-types';
import { eventNames, type Order, type Report, type Span } from '../common/work';
import { changes, onMutation, shadowRoots } from './changes';
import { forgetUnlisted, watchUnlisted } from './unlisted';
import { firstOf, nextFrame, nextTask, onEvent, runsCallbacks } from './waiting';
import { hasUnsent } from './walk';

const POLL_MS = 50;
/** A page rests once it has not changed for this long, with nothing near at hand to wait for. */
const REST_MS = 150;
/** A loop gets as many frames to change it on a slow machine as on a quick one. */
const REST_TURNS = 8;
const COSMETIC = /color|shadow|outline|background|fill|stroke|decoration|filter/;

let names = eventNames('');
let knownAnimations = new WeakSet<Animation>();
/** The mutation count when a frame was last drawn for us. Negative if one is owed in any case. */
let framedAt = 0;

/** When the action began here and when its input was in, which is all there is to go by if the tracker fails. */
let inputSpan: number[] = [];
/** When work was last pending that a page cannot rest on. */
let busyAt = 0;
/** Since when the page has been still, and how many frames its loop had had by then. */
let still = { since: 0, turns: 0 };

export function connect(channel: string): void {
  names = eventNames(channel);
}

const tell = (order: Order) => dispatchEvent(new CustomEvent(names.order, { detail: order }));

/** Null if the tracker follows no action here. */
export function ask(adopt: Adoption): Report | null {
  let report: Report | null = null;
  const take = (event: Event) => {
    report = (event as CustomEvent<Report | null>).detail;
  };
  addEventListener(names.report, take);
  tell({ do: 'report', adopt });
  removeEventListener(names.report, take);
  return report;
}

const animations = () => [document, ...shadowRoots].flatMap((root) => root.getAnimations());

export function begin(limits: Limits): void {
  knownAnimations = new WeakSet(animations());
  framedAt = changes.count;
  inputSpan = [Date.now()];
  busyAt = performance.now();
  changes.isActing = true;
  watchUnlisted();
  tell({ do: 'begin', limits });
}

export function end(): void {
  changes.isActing = false;
  forgetUnlisted();
  tell({ do: 'end' });
}

/** Marks what the page does next as the action's, where no input event will. */
export const touch = () => tell({ do: 'touch' });

/** Marks the work that is being followed as the core's, and not the person's. */
export const claim = () => tell({ do: 'claim' });

/** What a frame sets off, such as `transitionend` or an intersection, counts as the action's. */
function actionsFrame(): Promise<void> {
  touch();
  return nextFrame();
}

export function oweFrame(): void {
  framedAt = -1;
}

function isWorthAwaiting(animation: Animation, longest: number): boolean {
  if (knownAnimations.has(animation) || animation.playState !== 'running') return false;
  if (!(Number(animation.effect?.getComputedTiming().endTime) <= longest)) return false;
  // A control's own fade on hover or focus leads nowhere, and nearly every control has one.
  const { target } = animation.effect as KeyframeEffect;
  const isFeedback = animation instanceof CSSTransition && COSMETIC.test(animation.transitionProperty);
  return !(isFeedback && target?.closest('a,button,input,select,textarea,label,tr,li,[role]'));
}

function isResting(report: Report | null, skipsRemote: boolean): boolean {
  const isIdle = !!report?.pending?.length && (skipsRemote ? report.onlyRemote : report.onlyLoops);
  if (!isIdle || !busyAt || changes.everything) busyAt = performance.now();
  const [since, turns] = [Math.max(busyAt, changes.countedAt), report?.turns ?? 0];
  if (since !== still.since || turns < still.turns) still = { since, turns };
  return performance.now() - since >= REST_MS && (!turns || turns - still.turns >= REST_TURNS);
}

export async function waitForWork(options: WaitOptions): Promise<Partial<WorkReport>> {
  const { sliceMs, glimpseMs, animationMs, adopt, mayRest, skipsRemote } = options;
  if (!runsCallbacks) return {};
  if (inputSpan.length === 1) inputSpan.push(Date.now());
  const start = performance.now();
  const isMoving = () => animations().some((animation) => isWorthAwaiting(animation, animationMs));
  let changedAt = changes.dirty.size || changes.everything || hasUnsent() ? start : undefined;
  const stopWatching = onMutation(() => {
    changedAt ??= performance.now();
  });
  try {
    for (;;) {
      await nextTask();
      await nextTask();
      const report = ask(adopt);
      const pending = report?.pending ?? [];
      if (mayRest && isResting(report, skipsRemote) && !isMoving()) return { ...report, rests: true };
      if (!pending.length) {
        if (isMoving()) {
          pending.push('animation');
          oweFrame();
        } else if (framedAt < 0 || (report?.reactsInFrames && framedAt !== changes.count)) {
          await actionsFrame();
          await nextTask();
          const later = ask(adopt);
          framedAt = changes.count;
          if (!later?.pending.length) return later ?? {};
          continue;
        } else {
          return report ?? { caused: inputSpan.length ? [inputSpan as Span] : [] };
        }
      }
      const until = Math.min(start + sliceMs, (changedAt ?? Number.POSITIVE_INFINITY) + glimpseMs);
      const left = until - performance.now();
      if (left <= 0) return { ...report, pending };
      if (pending.includes('animation')) await actionsFrame();
      else if (!pending.includes('scheduled task'))
        await firstOf(Math.min(left, POLL_MS), onEvent(names.progress), onMutation);
    }
  } finally {
    stopWatching();
  }
}
