// Keys, and what fields come to hold.

import { standInFor } from '../collector/describe';
import { contains, focusedElement, isRendered } from '../collector/dom';
import { editorOf } from '../collector/editors';
import { roleOf } from '../collector/roles';
import { spotOf } from '../identity/facts';
import { controlFor, isCell, namesOf } from './controls';
import { editOf, reportText, watch, watchFormatting } from './edits';
import { agentActs, follow, isFollowing, prepare } from './follow';
import { afterwards, lastGesture } from './gestures';
import { List } from './picks';
import { expectClickByKey } from './pointer';
import { logState } from './state';
import { type Action, latest, type More, report, see } from './steps';
import { heldBy, textFieldOf } from './values';

const MODIFIERS = /^(Shift|Control|Alt|AltGraph|Meta|CapsLock|NumLock|Fn|Dead|Process|Unidentified|Compose)$/;
const EDITING_CHORDS = /^([acvxyz]|Arrow.*|Backspace|Delete|Home|End|Insert)$/i;
const BROWSER_KEYS = /^(F5|F11|F12|Alt\+Arrow(Left|Right)|(Control|Meta)\+(Shift\+)?([-=+0-9clnrtw[\]]|Tab))$/i;
/** These send a text or save it, where other chords in an editor format it. */
const SENDING_CHORDS = /\+(Enter|s)$/i;

function targetOf(event: Event): Element {
  const [first] = event.composedPath() as [Element];
  const focused = focusedElement();
  return focused && contains(first, focused) && focused.getRootNode() !== first.getRootNode() ? focused : first;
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

function reportChoice(field: Element, action: Action, more: More = {}): void {
  const shown = standInFor(field) ?? field;
  const goesOn = latest.seen?.element === shown && latest.action === action.action;
  const seen = goesOn && latest.seen ? latest.seen : see(shown);
  const label = field.getAttribute('name') || field.id;
  report(action, seen, { ...namesOf(seen), label, ...more }, goesOn ? latest.key : undefined);
  logState('input-change', seen, 250);
}

/** The field in which a key has just picked a suggestion, so that what the page writes there is not typed. */
let picking: Element | undefined;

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
  if ((!field && !isChoice) || (field && picking === field)) return;
  prepare();
  if (element instanceof HTMLSelectElement) {
    const chosen = [...element.selectedOptions];
    reportChoice(
      element,
      { action: 'select', values: chosen.map(({ label }) => label) },
      { codes: chosen.map(({ value }) => value) },
    );
  } else if (element instanceof HTMLInputElement && element.files) {
    const files = [...element.files].map(({ name }) => name);
    if (files.length)
      reportChoice(element, { action: 'upload', files }, { hidden: !isRendered(standInFor(element) ?? element) });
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
function onlyEdits(event: KeyboardEvent, field: Element): boolean {
  const { key } = event;
  const isCommand = (event.ctrlKey || event.metaKey) && !event.getModifierState('AltGraph') && !event.altKey;
  if (isCommand) return EDITING_CHORDS.test(key);
  const isLine = field instanceof HTMLInputElement;
  if (key === 'ArrowDown' || key === 'ArrowUp') return !isLine || !/^(text|search|email)$/.test(field.type);
  return key === 'Enter' ? !isLine : !/^(Tab|Escape)$/.test(key);
}

/** Enter may do more than break the line: send the text and empty the box, or start another block. */
function watchEnter(event: KeyboardEvent, field: Element): void {
  const own = editOf(field);
  const [before, step] = [heldBy(field), latest.key];
  // A block may be named by what it holds. The key then goes where the typing has left the focus.
  const seen = own.key && spotOf(field).name !== own.seen.target.spot.name ? undefined : own.seen;
  const check = (isSent: boolean) => {
    if (isSent && latest.key === step) report({ action: 'press', key: chordOf(event) }, seen);
    return isSent;
  };
  const afterPage = () =>
    check(
      event.defaultPrevented && field.matches('textarea') && !editorOf(field) && heldBy(field).length <= before.length,
    );
  addEventListener('keydown', afterPage, { once: true });
  const hasMovedOn = () => !contains(field, focusedElement()) && !!textFieldOf(focusedElement() ?? field);
  prepare();
  afterwards(() => latest.key !== step || check((!!before.trim() && !heldBy(field).trim()) || hasMovedOn()));
}

/** Enter or Tab, in a text whose suggestions are showing. */
function pickInText(event: KeyboardEvent, field: Element): boolean {
  const list = /^(Enter|Tab)$/.test(event.key) ? List.of(lastGesture()?.on) : undefined;
  if (!list?.highlighted()) return false;
  prepare();
  picking = field;
  setTimeout(() => {
    picking = undefined;
  });
  list.confirmKey(undefined);
  return true;
}

function onKey(event: KeyboardEvent): void {
  const chord = chordOf(event);
  if (MODIFIERS.test(event.key) || event.isComposing || BROWSER_KEYS.test(chord)) return;
  const element = targetOf(event);
  const field = textFieldOf(element);
  const role = roleOf(element);
  if (field && onlyEdits(event, field)) {
    if (pickInText(event, field)) return;
    if (event.key === 'Enter') watchEnter(event, field);
    else watch(field, /^(Backspace|Delete|x)$/.test(event.key));
    return;
  }
  const isClick =
    element.matches('button,summary,input') && (chord === 'Space' || (role === 'radio' && /^Arrow/.test(chord)));
  if (isClick) expectClickByKey();
  if (isClick || (element.matches('select') && event.key !== 'Tab')) return;
  const on = SENDING_CHORDS.test(chord) ? undefined : controlFor(field ?? element);
  prepare();
  // Enter ends the edit of a cell, as the step that sets the cell does.
  if (chord === 'Enter' && field && on && isCell(on.seen.element) && latest.action === 'fill')
    return void follow(latest.key);
  const seen = element.matches('body,html') ? undefined : see(field ?? element);
  const [action, list] = [{ action: 'press', key: chord }, /^(Enter|Tab|Space)$/.test(chord) ? List.of(on) : undefined];
  report(action, seen, { on });
  list?.confirmKey({ action, seen });
  if (field) watchFormatting();
}

function onEdit(event: Event): void {
  const field = textFieldOf(targetOf(event));
  if (!field || picking === field) return;
  const own = watch(field);
  if (event instanceof ClipboardEvent && !agentActs()) own.pasted = event.clipboardData?.getData('text/plain');
}

export const keyListeners = { keydown: onKey, paste: onEdit, beforeinput: onEdit };
export { onInput };
