// Checks input again as it lands. Input that would reach the wrong element is stopped before the page sees it.

import type { Landing } from '../../generated/page-types';
import { forgetGestures, noteGesture } from './arrival';
import { closest, contains, elementAt, focusedElement, tagOf } from './dom';
import { isEditable } from './fields';
import type { Point } from './geometry';
import { runsCallbacks } from './waiting';

const POINTER_EVENTS = 'pointerdown mousedown pointerup mouseup click dblclick auxclick contextmenu'.split(' ');
const KEY_EVENTS = 'keydown keypress beforeinput keyup'.split(' ');
/** A guard that no input followed must not stop the person's own. */
const PATIENCE_MS = 3000;

interface Guard extends Landing {
  events: string[];
  expires: number;
  /** The element in the way, if there is one. */
  check: (event: Event) => Element | undefined;
  drift?: () => Point;
}

let guard: Guard | undefined;
let hasSeenPointer = false;
/** Back from Chrome's cache, with the paint of its first showing still on record. */
let isRestored = false;

function arm(events: string[], check: Guard['check'], drift?: Guard['drift']): void {
  forgetGestures();
  if (runsCallbacks) guard = { events, check, drift, expires: performance.now() + PATIENCE_MS, landed: false };
}

export function guardPointer(target: Element, [x, y]: Point, accepts: (hit: Element) => boolean): void {
  const record = closest(target, 'tr,li,[role=row],[role=listitem]') ?? target;
  const text = record.textContent;
  const before = target.getBoundingClientRect();
  const isOn = (...point: Point) => accepts(elementAt(...point) ?? document.documentElement);
  const drift = (): Point => {
    const now = target.getBoundingClientRect();
    const [dx, dy] = [now.x - before.x, now.y - before.y];
    return !isOn(x, y) && isOn(x + dx, y + dy) ? [dx, dy] : [0, 0];
  };
  const check = (event: Event) => {
    // What the page does once the press has landed is its own affair.
    if (guard?.landed) return undefined;
    const { clientX, clientY } = event as MouseEvent;
    const hit = elementAt(clientX, clientY) ?? document.documentElement;
    return accepts(hit) && record.textContent === text ? undefined : hit;
  };
  arm(POINTER_EVENTS, check, drift);
}

export const drift = (): Point => guard?.drift?.() ?? [0, 0];

/** Focus may pass on to another field, as in a row of boxes for a code, but only once typing has begun. */
export function guardKeys(target: Element): void {
  arm(KEY_EVENTS, (event) => {
    const focused = focusedElement() ?? document.documentElement;
    if (contains(target, focused) || event.type === 'keyup') return undefined;
    return guard?.landed && isEditable(focused) ? undefined : focused;
  });
}

function inspect(event: Event): void {
  if (!event.isTrusted || !guard?.events.includes(event.type) || event.timeStamp > guard.expires) return;
  noteGesture(event);
  const obstacle = guard.stoppedAt ? undefined : guard.check(event);
  if (obstacle) guard.stoppedAt = tagOf(obstacle);
  if (guard.stoppedAt) {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else {
    guard.landed = true;
    guard.isHeld = event.type === 'pointerdown' || event.type === 'mousedown';
    guard.expires = performance.now() + PATIENCE_MS;
  }
}

function noteShown({ persisted }: PageTransitionEvent): void {
  isRestored ||= persisted;
}

function notePointer(): void {
  hasSeenPointer = true;
}

/** Chrome drops input to a document that it has not drawn yet. A paint, or a pointer move that arrived, shows that this is over. */
export const takesInput = () =>
  hasSeenPointer ||
  !runsCallbacks ||
  (!isRestored && performance.getEntriesByName('first-contentful-paint', 'paint').length > 0);

export function listenForInput(): void {
  for (const type of [...POINTER_EVENTS, ...KEY_EVENTS]) addEventListener(type, inspect, true);
  addEventListener('pointermove', notePointer, true);
  addEventListener('pageshow', noteShown, true);
}

/** Text may go in without an event that the guard sees, so only a press has to be seen. */
export const hasMissed = () => !!guard && (!!guard.stoppedAt || (guard.events === POINTER_EVENTS && !guard.landed));

/** Ends the guard and says what it saw. */
export function landing(): Landing | null {
  const seen = guard && { landed: guard.landed, stoppedAt: guard.stoppedAt, isHeld: guard.isHeld };
  guard = undefined;
  return seen ?? null;
}
