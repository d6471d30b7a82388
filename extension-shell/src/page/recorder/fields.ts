// Keys, and what fields come to hold.

import { standInFor } from '../collector/describe';
import { contains, focusedElement, isRendered } from '../collector/dom';
import { roleOf } from '../collector/roles';
import { agentActs, isFollowing, prepare } from './follow';
import { expectClickByKey } from './pointer';
import { logState } from './state';
import { heldBy, hintsOf, latest, report, type Seen, see, textFieldOf } from './steps';

const MODIFIERS = /^(Shift|Control|Alt|AltGraph|Meta|CapsLock|NumLock|Fn|Dead|Process|Unidentified|Compose)$/;
const EDITING_CHORDS = /^([acvxyz]|Arrow.*|Backspace|Delete|Home|End|Insert)$/i;
const BROWSER_KEYS = /^(F5|F11|F12|Alt\+Arrow(Left|Right)|(Control|Meta)\+(Shift\+)?([-=+0-9clnrtw[\]]|Tab))$/i;
/** Editors and masks change their field a little after the key. */
const REACTION_MS = 30;

const reported = new WeakMap<Element, string>();
/** The field as it was before the first letter, when its placeholder still showed. */
let untouched: Seen | undefined;

function targetOf(event: Event): Element {
  const [first] = event.composedPath() as [Element];
  const focused = focusedElement();
  return focused && contains(first, focused) && focused.getRootNode() !== first.getRootNode() ? focused : first;
}

/** One step for all that is done to a field in a row. */
function reportValue(field: Element, action: Parameters<typeof report>[0], more: object = {}): void {
  const shown = standInFor(field) ?? field;
  const goesOn = latest.seen?.element === shown && latest.action === action.action;
  const seen = goesOn ? latest.seen : untouched?.element === shown ? untouched : see(shown);
  untouched = undefined;
  const label = field.getAttribute('name') || field.id;
  report(action, seen, { labelledBy: seen?.target.spot, label, ...more }, goesOn ? latest.key : undefined);
  logState('input-change', seen, 250);
}

function reportText(field: Element): void {
  reported.set(field, heldBy(field));
  reportValue(field, { action: 'fill', value: heldBy(field) }, { hints: hintsOf(field) });
}

/** For a page that takes the key itself and writes into the field, so that no input event comes. */
function watch(field: Element): void {
  if (latest.seen?.element !== field && untouched?.element !== field) untouched = see(field);
  const [before, step] = [heldBy(field), latest.at];
  setTimeout(() => {
    const value = heldBy(field);
    if (latest.at === step && value !== before && value !== reported.get(field)) reportText(field);
  }, REACTION_MS);
}

const touched = new WeakSet<Element>();

/** A password manager fills a whole form from one of its fields. */
function loginFormOf(element: Element): Element | undefined {
  const form = element instanceof HTMLInputElement ? element.form : null;
  return form && Element.prototype.querySelector.call(form, '[type=password]') ? form : undefined;
}

const wasTouched = (element: Element) => touched.has(element) || touched.has(loginFormOf(element) ?? element);

export function noteTouch(event: Event): void {
  const target = targetOf(event);
  touched.add(textFieldOf(target) ?? target).add(loginFormOf(target) ?? target);
}

function onInput(event: Event): void {
  const element = targetOf(event);
  const field = textFieldOf(element);
  const isChoice = element.matches('select,input:is([type=file],[type=date],[type=time],[type=range],[type=color])');
  // A page can cause such events, trusted ones too by execCommand, but so can a password manager.
  const isDoubtful = !event.isTrusted || event instanceof InputEvent;
  if (isDoubtful && !agentActs() && !wasTouched(field ?? element)) return;
  const isStandIn = () =>
    element === focusedElement() ? agentActs() || !isFollowing() : isChoice && isRendered(element) && isIdle();
  if (!event.isTrusted && !(agentActs() && element.matches('[type=file]')) && !isStandIn()) return;
  if (!field && !isChoice) return;
  prepare();
  if (element instanceof HTMLSelectElement) {
    reportValue(element, { action: 'select', values: [...element.selectedOptions].map(({ label }) => label) });
  } else if (element instanceof HTMLInputElement && element.files) {
    const files = [...element.files].map(({ name }) => name);
    if (files.length)
      reportValue(element, { action: 'upload', files }, { hidden: !isRendered(standInFor(element) ?? element) });
  } else if (field) {
    reportText(field);
  }
}

const isIdle = () => navigator.userActivation.hasBeenActive && !isFollowing() && !agentActs();

function chordOf({ key, ctrlKey, altKey, metaKey, shiftKey }: KeyboardEvent): string {
  const isShifted = shiftKey && (key.length > 1 || ctrlKey || metaKey);
  const held = [ctrlKey && 'Control', altKey && 'Alt', metaKey && 'Meta', isShifted && 'Shift'];
  return [...held.filter(Boolean), key === ' ' ? 'Space' : key].join('+');
}

/** Whether the key only edits the field, so that the field's value says all there is to say. */
function edits(event: KeyboardEvent, field: Element): boolean {
  const { key } = event;
  const isCommand = (event.ctrlKey || event.metaKey) && !event.getModifierState('AltGraph') && !event.altKey;
  if (isCommand) return EDITING_CHORDS.test(key);
  const isLine = field instanceof HTMLInputElement;
  if (key === 'ArrowDown' || key === 'ArrowUp') return !isLine || !/^(text|search|email)$/.test(field.type);
  return key === 'Enter' ? !isLine : !/^(Tab|Escape)$/.test(key);
}

/** In a chat box, Enter sends the text and empties the box. */
function watchEnter(event: KeyboardEvent, field: Element): void {
  const seen = latest.seen?.element === field ? latest.seen : see(field);
  const [before, step] = [heldBy(field), latest.at];
  const check = (isSent: boolean) => isSent && latest.at === step && report({ action: 'press', key: 'Enter' }, seen);
  const afterPage = () =>
    check(event.defaultPrevented && field.matches('textarea') && heldBy(field).length <= before.length);
  addEventListener('keydown', afterPage, { once: true });
  setTimeout(() => check(!!before.trim() && !heldBy(field).trim()), REACTION_MS);
}

function onKey(event: KeyboardEvent): void {
  const chord = chordOf(event);
  if (MODIFIERS.test(event.key) || event.isComposing || BROWSER_KEYS.test(chord)) return;
  const element = targetOf(event);
  const field = textFieldOf(element);
  const role = roleOf(element);
  if (field && edits(event, field)) {
    if (chord === 'Enter') watchEnter(event, field);
    else watch(field);
    return;
  }
  const isClick =
    element.matches('button,summary,input') && (chord === 'Space' || (role === 'radio' && /^Arrow/.test(chord)));
  if (isClick) expectClickByKey();
  if (isClick || (element.matches('select') && event.key !== 'Tab')) return;
  const seen = element.matches('body,html') ? undefined : see(field ?? element);
  prepare();
  report({ action: 'press', key: chord }, seen);
}

function onPaste(event: Event): void {
  const field = textFieldOf(targetOf(event));
  if (field) watch(field);
}

export const keyListeners = { keydown: onKey, paste: onPaste, beforeinput: onPaste };
export { onInput };
