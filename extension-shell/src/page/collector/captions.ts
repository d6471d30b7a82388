// The control that a caption stands for, also where the page has not tied the two together.

import { isParked, isTiny } from './appearance';
import { byIds, descendants, hasOwnText, isRendered, lineage, matches, overlap } from './dom';
import { isProxy } from './editors';
import { seemsToDrop, taggingOf } from './lookalikes';
import { authoredName, labelsOf } from './names';
import { elementOf, idOf } from './registry';
import { isControl, isEditingHost, isField, roleOf } from './roles';
import { boxesFrom, comboboxAround, faceOf, isShown, membersOf, surfaceFor } from './widgets';

const WRAPPER_LEVELS = 4;
const FEWEST_BOXES = 4;
/** More are a part of the page, even for an editor with its toolbar. */
const MOST_PARTS = 3000;

const letters = (text: string | null) => text?.replace(/[^\p{L}\p{N}]/gu, '').toLowerCase();

const takesValue = (part: Element) =>
  (isField(roleOf(part)) || isEditingHost(part) || isProxy(part)) &&
  part.ariaHidden !== 'true' &&
  (isShown(part) || !!surfaceFor(part));

const partsOf = (box: Element | null) =>
  box && box.getElementsByTagName('*').length <= MOST_PARTS ? [box, ...descendants(box)] : [];

/** A combobox with its field drawn over it, or the square boxes of a code. */
function areOneControl([first, ...others]: Element[]): boolean {
  if (!first) return false;
  if (roleOf(first) === 'combobox') return others.every((other) => overlap(first, other));
  const own = first.getBoundingClientRect();
  const isSquare = own.width < 1.3 * own.height;
  return isSquare && others.length >= FEWEST_BOXES - 1 && others.every((box) => boxesFrom(first).includes(box));
}

/** The one control among these, unless another caption comes first. */
function soleControlOf(parts: Element[]): Element | undefined {
  const groups = parts.filter((part) => membersOf(part).length);
  // The widget in a select's place is no second control.
  const wholes = [...groups, ...parts.flatMap((part) => faceOf(part) ?? [])];
  const isPiece = (part: Element) => !faceOf(part) && wholes.some((whole) => whole.contains(part));
  const all = [...groups, ...parts.filter((part) => takesValue(part) && !isPiece(part))];
  // A combobox may be a wrapper around its field.
  const fields = all.filter((outer) => !all.some((inner) => inner !== outer && outer.contains(inner)));
  const [field, other] = areOneControl(fields) ? fields.slice(0, 1) : fields;
  if (!field)
    return parts.some((part) => isControl(roleOf(part)) && isRendered(part)) ? undefined : parts.find(seemsToDrop);
  const isCaption = (part: Element) => part.matches('label,legend,h1,h2,h3,h4,h5,h6,th,dt') && isRendered(part);
  return other || parts.slice(0, parts.indexOf(field)).some(isCaption) ? undefined : field;
}

const isTagField = (part: Element) => taggingOf(part) !== 'no' && !labelsOf(part).length;

/** The one editor, slider or tag picker in a box. */
function soleWidgetIn(box: Element | null): Element | undefined {
  const isFramed = (part: Element) => {
    const body = part instanceof HTMLIFrameElement && isShown(part) && part.contentDocument?.body;
    return !!body && body.isContentEditable;
  };
  const isWidget = (part: Element) =>
    isEditingHost(part) || isProxy(part) || part.role === 'slider' || isTagField(part);
  const [widget, other] = partsOf(box).filter((part) => (isWidget(part) && takesValue(part)) || isFramed(part));
  return other ? undefined : widget;
}

/** A widget hides the field that it replaces, and stands beside or around it. */
function widgetFor(field: Element): Element | undefined {
  const isHidden = !isShown(field) || isParked(field);
  if (!field.matches('textarea,input:read-write') || !isHidden || surfaceFor(field)) return undefined;
  const box = field.parentElement;
  // With another field there, what stands before may be that one's.
  const isOwnBox = !!box && box.querySelectorAll('textarea').length <= 1 && box.querySelectorAll('label').length <= 1;
  const next = soleWidgetIn(nextShown(field));
  const follows = next && (field instanceof HTMLTextAreaElement || isTagField(next)) ? next : undefined;
  return follows ?? soleWidgetIn(isOwnBox && !matches(box, 'body,form') ? box : null);
}

function nextShown(element: Element): Element | null {
  let next = element.nextElementSibling;
  while (next && (!isRendered(next) || (isTiny(next) && !next.childElementCount))) next = next.nextElementSibling;
  return next;
}

/** The control that follows a caption, which has to say `text` and no more. */
function controlAfter(caption: Element, text: string): Element | undefined {
  const wrappers = [...lineage(caption)].slice(0, WRAPPER_LEVELS);
  const alone = wrappers.filter((at) => letters(at.textContent) === letters(text) && !at.matches('body,html'));
  // One that holds a control is no longer just the caption.
  const outer = alone.findLast((at) => ![...descendants(at)].some((part) => isControl(roleOf(part))));
  const control = outer && soleControlOf(partsOf(nextShown(outer)));
  // A dropdown may call itself by the value that it shows.
  const isLabel = (part: Element) => !!control && !(comboboxAround(control) ?? control).contains(part);
  const hasOwnLabel = control && [...labelsOf(control), ...byIds(control, 'aria-labelledby')].some(isLabel);
  return hasOwnLabel || (control?.ariaLabel && !caption.closest('label')) ? undefined : control;
}

/** A group whose first text stands in for a legend, or that draws its name in a legend of its outline. */
function groupHeadedBy(caption: Element, text: string): Element | undefined {
  if (letters(caption.textContent) !== letters(text)) return undefined;
  const group = [...lineage(caption)].slice(0, WRAPPER_LEVELS).find((at) => membersOf(at).length);
  if (!group || letters(authoredName(group, group.localName)) === letters(text)) return group;
  const first = [...descendants(group)].find((part) => hasOwnText(part) && isShown(part));
  return first && caption.contains(first) ? group : undefined;
}

export function controlCalled(caption: Element, text: string): Element | undefined {
  if (membersOf(caption).length) return caption;
  const control = caption.closest('label')?.control;
  if (!control) return controlAfter(caption, text) ?? groupHeadedBy(caption, text);
  return widgetFor(control) ?? control;
}

/** Narrow fields in a row may as well be a table's, or a date's parts. */
function holdOneCode(boxes: Element[]): boolean {
  const names = new Set(boxes.map((box) => box.ariaLabel?.replace(/\d/g, '')));
  const areNumbered = names.size === 1 && boxes.every((box) => box.matches('[role=group] > [aria-label]'));
  const areUnsent = boxes.every((box) => !box.hasAttribute('name') && !box.closest('td,[role=gridcell]'));
  if (names.size === 1 && areUnsent && areOneControl(boxes)) return true;
  return areNumbered || boxes.every((box) => box.matches('[maxlength="1"],[autocomplete=one-time-code]'));
}

export function standsForAll(ids: number[]): number | null {
  const all = ids.flatMap((id) => elementOf(id) ?? []);
  const [first, ...others] = all.filter((element) => isShown(element) || !element.matches('select'));
  if (!first || all.length < ids.length) return null;
  const isOne = others.length
    ? others.every((box) => boxesFrom(first).includes(box)) && holdOneCode([first, ...others])
    : all.length === 2 && roleOf(first) === 'combobox' && !first.matches('select');
  return isOne ? idOf(first) : null;
}
