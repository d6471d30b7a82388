// Clicks and drags.

import type { Choice } from '../../generated/page-types';
import { represented } from '../collector/describe';
import { closest, contains, elementAt, focusedElement, lineage } from '../collector/dom';
import { elementOf } from '../collector/registry';
import { isControl, roleOf } from '../collector/roles';
import { captionBefore } from '../identity/captions';
import { Moment } from '../identity/moments';
import { controlFor, openControl } from './controls';
import { watchDay } from './dates';
import { drop, type Places, placesAround } from './drags';
import { editorOfButton, noteEditor, watchFormatting } from './edits';
import { prepare } from './follow';
import { afterwards, type Control } from './gestures';
import { noteHover } from './hover';
import { List } from './picks';
import { watchSliders } from './sliders';
import { logState } from './state';
import { type Action, latest, type More, report, type Seen, see } from './steps';
import { groupOf, isBlank, subjectOf, wordsOf } from './subject';
import { textFieldOf } from './values';

const DRAG_PX = 12;
/** The browser clicks a form's button this soon after Enter. */
const ECHO_MS = 100;

/** What was under the pointer as a button went down, before the page could react. */
interface Press {
  seen: Seen;
  x: number;
  y: number;
  box: DOMRect;
  isSpent: boolean;
  on?: Control;
  pick?: { list: List; option: Choice };
  day?: ReturnType<typeof watchDay>;
  places: Places;
}

let press: Press | undefined;
let releaseSlider: ReturnType<typeof watchSliders>;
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
  const [hit, moment] = [hitOf(event), new Moment()];
  const list = List.of(openControl(moment));
  const option = list?.optionAt(hit);
  const subject = subjectOf(hit);
  const seen = isBlank(hit, subject) ? undefined : see(subject, moment);
  const on = option ? list?.control : controlFor(hit, moment);
  const isOnOption = option && (!seen || !contains(elementOf(option.id) ?? hit, subject));
  const pressed = isOnOption ? see(elementOf(option.id) ?? hit, moment) : (seen ?? on?.seen);
  pressedByKey = false;
  releaseSlider = watchSliders(hit);
  press = pressed && {
    seen: pressed,
    x: event.clientX,
    y: event.clientY,
    box: pressed.element.getBoundingClientRect(),
    isSpent: false,
    on,
    pick: list && option && { list, option },
    day: watchDay(hit),
    places: placesAround(subject),
  };
  prepare();
}

const hasGone = ({ element }: Seen) => !element.isConnected || !element.checkVisibility();

function onRelease(event: PointerEvent): void {
  const isOnSlider = releaseSlider?.();
  releaseSlider = undefined;
  const own = press;
  if (own && isOnSlider) own.isSpent = true;
  if (!own || own.isSpent) return;
  const { seen, x, y } = own;
  const { clientX, clientY } = event;
  const isFar = Math.hypot(clientX - x, clientY - y) > DRAG_PX;
  if (isFar && !textFieldOf(seen.element) && event.button === 0) {
    const isCarried = (at: Element) => contains(seen.element, at) || wordsOf(at) === seen.words;
    const top = elementAt(clientX, clientY);
    const under = [top, ...document.elementsFromPoint(clientX, clientY)].find((at) => at && !isCarried(at));
    const selects = !!top && /^(text|auto)$/.test(getComputedStyle(top).cursor) && !!getSelection()?.toString();
    const now = seen.element.getBoundingClientRect();
    const hasStayed = Math.hypot(now.x - own.box.x, now.y - own.box.y) < DRAG_PX;
    const slipped = !!top && contains(seen.element, top) && isControl(seen.target.spot.role) && hasStayed;
    own.isSpent = !slipped;
    if (!slipped && !selects) drop(seen, own.places, event, under ?? undefined);
  } else if (hasGone(seen) || event.button !== 0 || own.pick) {
    // The page acted on the press itself, or no click follows this button.
    click(event, seen);
  } else {
    // No click follows on an element that the release takes away.
    afterwards(() => {
      if (press === own && !own.isSpent && hasGone(seen) && !seen.element.matches('select,option')) click(event, seen);
      return true;
    });
  }
}

function groupFacts(control: Element): More {
  const last = [...document.getElementsByName(control.getAttribute('name') ?? '')].findLast(
    (other) => other !== control,
  );
  const shared = last && [...lineage(control)].find((at) => contains(at, last));
  const group = closest(control, 'fieldset,[role=radiogroup],[role=listbox]') ?? shared;
  const codes = control instanceof HTMLInputElement && control.hasAttribute('value') ? [control.value] : [];
  return { ...groupOf(control), caption: group && captionBefore(group), codes };
}

function click(event: MouseEvent, seen: Seen): void {
  const own = press?.seen === seen && !press.isSpent ? press : undefined;
  if (press) press.isSpent = true;
  const control = represented(seen.element);
  const role = roleOf(control);
  const group = /^(radio|option|menuitemradio)$/.test(role) ? groupFacts(control) : {};
  const point: [number, number] = [Math.round(event.clientX), Math.round(event.clientY)];
  const more = { point, ...group, on: own?.on ?? (role === 'button' ? editorOfButton(control) : undefined) };
  logState('before-click', seen);
  logState('after-click', seen, 200);
  if (/^(checkbox|radio|switch)$/.test(role) && event.button === 0) {
    // An input has changed by the time of its own click, but not by that of its label's.
    const hasChanged = control instanceof HTMLInputElement && event.type === 'click' && hitOf(event) === control;
    const is = control instanceof HTMLInputElement ? control.checked : control.ariaChecked === 'true';
    report({ action: 'check', value: String(role === 'radio' || is === hasChanged) }, seen, { ...more, on: undefined });
  } else if (event.detail === 2 && latest.action === 'click' && latest.seen?.words === seen.words) {
    report({ action: 'double_click' }, latest.seen, more, latest.key);
  } else {
    const held = { ctrl: event.ctrlKey, alt: event.altKey, shift: event.shiftKey, meta: event.metaKey };
    const modifiers = Object.entries(held).flatMap(([key, isDown]) => (isDown ? [key] : []));
    const action: Action = { action: 'click', button: [null, 'middle', 'right'][event.button], modifiers };
    if (control instanceof HTMLCanvasElement) {
      const { left, top } = control.getBoundingClientRect();
      seen.target.offset = [Math.round(event.clientX - left), Math.round(event.clientY - top)];
    }
    report(action, seen, more);
    if (more.on && textFieldOf(more.on.seen.element)) noteEditor(more.on.seen.element);
    own?.pick?.list.confirmClick(
      action,
      seen,
      own.pick.option,
      !!closest(seen.element, '[role=option]') || role === 'option',
    );
    own?.day?.(action, seen);
    watchFormatting();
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
    drop(press.seen, press.places, event, hitOf(event));
  },
};
