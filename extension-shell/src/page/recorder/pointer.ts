// Clicks and drags.

import { represented } from '../collector/describe';
import { contains, elementAt, focusedElement } from '../collector/dom';
import { isControl, roleOf } from '../collector/roles';
import { prepare } from './follow';
import { noteHover } from './hover';
import { logState } from './state';
import { latest, report, type Seen, see, sightOf, textFieldOf } from './steps';
import { groupOf, isBlank, subjectOf, wordsOf } from './subject';

const DRAG_PX = 12;
/** The browser clicks a form's button this soon after Enter. */
const ECHO_MS = 100;

let press: { seen: Seen; x: number; y: number; isSpent: boolean } | undefined;
let pressedByKey = false;

function hitOf(event: Event): Element {
  const [first] = event.composedPath() as Element[];
  const { clientX, clientY, pointerType } = event as PointerEvent;
  // A closed shadow root hides the element from the event.
  const inner = pointerType === '' ? focusedElement() : elementAt(clientX, clientY);
  return first && inner && inner.getRootNode() !== first.getRootNode() && contains(first, inner)
    ? inner
    : (first as Element);
}

function onPress(event: PointerEvent): void {
  const hit = hitOf(event);
  const subject = subjectOf(hit);
  pressedByKey = false;
  press = isBlank(hit, subject)
    ? undefined
    : { seen: see(subject), x: event.clientX, y: event.clientY, isSpent: false };
  prepare();
}

/** Where something is dropped, the place counts even if it says nothing. */
function drop(seen: Seen, hit: Element): void {
  const to = wordsOf(hit) || isControl(roleOf(hit)) ? subjectOf(hit) : hit;
  report({ action: 'drag' }, seen, { to: sightOf(isControl(roleOf(to)) ? to : hit) });
}

function onRelease(event: PointerEvent): void {
  if (!press || press.isSpent) return;
  const { seen, x, y } = press;
  const { clientX, clientY } = event;
  const isFar = Math.hypot(clientX - x, clientY - y) > DRAG_PX;
  if (isFar && !textFieldOf(seen.element) && event.button === 0) {
    const isCarried = (at: Element) => contains(seen.element, at) || wordsOf(at) === seen.words;
    const top = elementAt(clientX, clientY);
    const under = [top, ...document.elementsFromPoint(clientX, clientY)].find((at) => at && !isCarried(at));
    const selects = !!top && /^(text|auto)$/.test(getComputedStyle(top).cursor) && !!getSelection()?.toString();
    const slipped = !!top && contains(seen.element, top) && isControl(seen.target.spot.role);
    press.isSpent = !slipped;
    if (under && !slipped && !selects) drop(seen, under);
  } else if (!seen.element.isConnected || !seen.element.checkVisibility() || event.button !== 0) {
    // The page acted on the press itself, or no click follows this button.
    click(event, seen);
  }
}

function click(event: MouseEvent, seen: Seen): void {
  if (press) press.isSpent = true;
  const control = represented(seen.element);
  const role = roleOf(control);
  const group = /^(radio|option|menuitemradio)$/.test(role) ? groupOf(control) : {};
  const point: [number, number] = [Math.round(event.clientX), Math.round(event.clientY)];
  const more = { point, ...group };
  logState('before-click', seen);
  logState('after-click', seen, 200);
  if (/^(checkbox|radio|switch)$/.test(role) && event.button === 0) {
    // An input has changed by the time of its own click, but not by that of its label's.
    const hasChanged = control instanceof HTMLInputElement && hitOf(event) === control;
    const is = control instanceof HTMLInputElement ? control.checked : control.ariaChecked === 'true';
    report({ action: 'check', value: String(role === 'radio' || is === hasChanged) }, seen, more);
  } else if (event.detail === 2 && latest.action === 'click' && latest.seen?.words === seen.words) {
    report({ action: 'double_click' }, latest.seen, more, latest.key);
  } else {
    const held = { ctrl: event.ctrlKey, alt: event.altKey, shift: event.shiftKey, meta: event.metaKey };
    const modifiers = Object.entries(held).flatMap(([key, isDown]) => (isDown ? [key] : []));
    report({ action: 'click', button: [null, 'middle', 'right'][event.button], modifiers }, seen, more);
  }
}

function onClick(event: PointerEvent): void {
  const subject = subjectOf(hitOf(event));
  const isRecent = performance.now() - latest.at < ECHO_MS;
  const isByKey = event.detail === 0 && event.pointerType === '';
  // A label passes its click on to its control.
  const isPassedOn = isRecent && latest.seen?.element === subject && press?.isSpent && !pressedByKey;
  if (represented(subject).matches('select,option,input[type=file]') || isPassedOn) return;
  if (isByKey && !(isRecent && latest.action === 'press' && !pressedByKey)) {
    prepare();
    click(event, see(subject));
  } else if (!isByKey && press && !press.isSpent) {
    click(event, press.seen);
  }
  pressedByKey = false;
}

/** The key is no step itself, but the click that it may cause is. */
export function expectClickByKey(): void {
  pressedByKey = true;
}

export const pointerListeners = {
  pointerdown: onPress,
  pointerup: onRelease,
  click: onClick,
  contextmenu(event: PointerEvent) {
    if (press && !press.isSpent && event.button === 2) click(event, press.seen);
  },
  pointerover(event: PointerEvent) {
    const hit = hitOf(event);
    if (!event.buttons) noteHover(hit, subjectOf(hit));
  },
  drop(event: DragEvent) {
    if (!press || press.isSpent) return;
    press.isSpent = true;
    prepare();
    drop(press.seen, hitOf(event));
  },
};
