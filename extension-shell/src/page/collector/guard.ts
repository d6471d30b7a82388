// Checks input again as it lands. Input that would reach the wrong element is stopped before the page sees it.

import type { Landing } from '../../generated/page-types';
import { closest, contains, elementAt, focusedElement, tagOf } from './dom';
import { isEditable } from './fields';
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
}

let guard: Guard | undefined;
let hasSeenPointer = false;
/** Back from Chrome's cache, with the paint of its first showing still on record. */
let isRestored = false;

function arm(events: string[], check: Guard['check']): void {
  if (runsCallbacks) guard = { events, check, expires: performance.now() + PATIENCE_MS, landed: false };
}

export function guardPointer(target: Element, accepts: (hit: Element) => boolean): void {
  const record = closest(target, 'tr,li,[role=row],[role=listitem]') ?? target;
  const text = record.textContent;
  arm(POINTER_EVENTS, (event) => {
    // What the page does once the press has landed is its own affair.
    if (guard?.landed) return undefined;
    const { clientX, clientY } = event as MouseEvent;
    const hit = elementAt(clientX, clientY) ?? document.documentElement;
    return accepts(hit) && record.textContent === text ? undefined : hit;
  });
}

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

/** Ends the guard and says what it saw. */
export function landing(): Landing | null {
  const seen = guard && { landed: guard.landed, stoppedAt: guard.stoppedAt, isHeld: guard.isHeld };
  guard = undefined;
  return seen ?? null;
}
