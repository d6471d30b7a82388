// Which control a gesture works, whatever part of its widget it lands on.

import { closest, contains, focusedElement, isRendered, lineage } from '../collector/dom';
import { isProxy, surfaceOf } from '../collector/editors';
import { controlOf } from '../collector/fields';
import { optionsOf } from '../collector/options';
import { idOf } from '../collector/registry';
import { isControl, roleOf } from '../collector/roles';
import { faceOf, frameOf, layerAround } from '../collector/widgets';
import { captionBefore, DROPDOWNS, selectBehind, steadyName } from '../identity/captions';
import { Moment } from '../identity/moments';
import { type Control, lastGesture } from './gestures';
import { type More, see } from './steps';
import { subjectOf } from './subject';
import { dateAround, textFieldOf } from './values';

const MOST_LEVELS = 6;
const INNER_FIELDS =
  'input:not([type=hidden]),textarea,[role=combobox],[role=textbox],[role=spinbutton],[contenteditable=true]';

export const isCell = (element: Element) => roleOf(element) === 'gridcell';
export const isDropdown = (element: Element) => element.matches(`select,${DROPDOWNS}`);

/** What a person sees of a control. */
export const faceFor = (control: Element) => faceOf(control) ?? control;

/** The one field that a widget is drawn around. */
function fieldBehind(hit: Element): Element | undefined {
  for (const at of [...lineage(hit)].slice(0, MOST_LEVELS)) {
    if (at.matches('body,form,main')) break;
    const fields = [...at.querySelectorAll(INNER_FIELDS)].filter(isRendered);
    const proxy = fields.find((field) => isProxy(field) && contains(surfaceOf(field) ?? field, hit));
    const [first] = fields;
    const date = first && dateAround(first);
    if (proxy || (date && contains(date, hit))) return proxy ?? date;
    if (first) return fields.length === 1 && contains(frameOf(first), hit) ? textFieldOf(first) : undefined;
  }
  return undefined;
}

export function controlAt(hit: Element): Element | undefined {
  const select = selectBehind(hit);
  // A step on a select that takes several would replace them all, where the person added one.
  if (select && !select.multiple) return select;
  const label = closest(hit, 'label') as HTMLLabelElement | undefined;
  const field = textFieldOf(hit) ?? closest(hit, DROPDOWNS) ?? (label?.control && textFieldOf(label.control));
  if (field) return dateAround(field) ?? (field instanceof HTMLSelectElement ? undefined : controlOf(field));
  const other = [...lineage(hit)].find((at) => isControl(roleOf(at)));
  // The arrow of a dropdown may be a button of its own.
  const behind = fieldBehind(hit);
  if (other) return behind && isDropdown(behind) && other.matches('button,[role=button]') ? behind : undefined;
  return behind ?? [...lineage(hit)].find(isCell);
}

/** What a step here would be on. */
export const elementFor = (hit: Element) => controlAt(hit) ?? subjectOf(hit);

export const optionsAround = (control: Element, anywhere = true) =>
  (optionsOf(idOf(faceFor(control)), anywhere) ?? []).filter(({ isCommand }) => !isCommand);

/** The options that a control shows now. */
export const optionsShownBy = ({ seen, others }: Control) =>
  isCell(seen.element) ? [] : optionsAround(seen.element).filter(({ id }) => !others.has(id));

function overlaps(one: Element, other: Element): boolean {
  const [a, b] = [one.getBoundingClientRect(), other.getBoundingClientRect()];
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

/** Its own parts, the field that a cell has opened, and what is in a dropdown's list. */
function isPartOf(control: Control, element: Element, own: Element | undefined): boolean {
  const whole = control.seen.element;
  if (own === whole) return true;
  if (!whole.isConnected) return false;
  if (isCell(whole)) return !!own && !isCell(own) && overlaps(whole, own);
  const layer = layerAround(element, faceFor(whole));
  return (
    isDropdown(whole) &&
    !!layer &&
    !!layer.querySelector('[role=listbox],li') &&
    !layer.matches('[aria-modal=true]') &&
    optionsShownBy(control).length > 0 &&
    !lastGesture()?.isPick
  );
}

function begin(element: Element, moment: Moment): Control {
  const seen = see(element, moment);
  seen.target.spot.steadyName = steadyName(element);
  seen.target.isValue = isCell(element);
  const ids = (anywhere: boolean) => optionsAround(element, anywhere).map(({ id }) => id);
  const isOpen = element.matches('[aria-expanded=true]') || isCell(element);
  const [all, own] = isOpen ? [[], []] : [ids(true), ids(false)];
  return { seen, others: new Set(all.filter((id) => !own.includes(id))) };
}

/** The control that the person goes on with, or else begins with, by a gesture on this element. */
export function controlFor(element: Element, moment?: Moment): Control | undefined {
  const [open, own] = [lastGesture()?.on, controlAt(element)];
  if (open && isPartOf(open, element, own)) return open;
  return own && begin(own, moment ?? new Moment());
}

/** The control whose list may be open. Some open as the focus comes, with no gesture of their own. */
export function openControl(moment: Moment): Control | undefined {
  const focused = focusedElement();
  const own = focused?.matches('[aria-expanded=true]') ? controlAt(focused) : undefined;
  const last = lastGesture()?.on;
  return own && isDropdown(own) && last?.seen.element !== own && !(last && isDropdown(last.seen.element))
    ? begin(own, moment)
    : last;
}

/** What the core names a control's parameter by. */
export function namesOf({ element, target }: Control['seen']): More {
  return {
    labelledBy: target.spot,
    caption: captionBefore(element),
    label: element.getAttribute('name') || element.id,
  };
}
