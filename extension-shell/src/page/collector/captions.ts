// The control that a caption stands for, also where the page has not tied the two together.

import { isTiny } from './appearance';
import { descendants, isRendered, lineage } from './dom';
import { isProxy } from './editors';
import { seemsToDrop } from './lookalikes';
import { labelsOf } from './names';
import { isControl, isEditingHost, isField, roleOf } from './roles';
import { isShown, membersOf, surfaceFor } from './widgets';

const WRAPPER_LEVELS = 4;
/** More are a part of the page, even for an editor with its toolbar. */
const MOST_PARTS = 1000;

const letters = (text: string | null) => text?.replace(/[^\p{L}\p{N}]/gu, '').toLowerCase();

const takesValue = (part: Element) =>
  (isField(roleOf(part)) || isEditingHost(part) || isProxy(part)) &&
  part.ariaHidden !== 'true' &&
  (isShown(part) || !!surfaceFor(part));

/** The one control in a box, unless the box says something else first. */
function soleControlIn(box: Element | null, isEditor: boolean): Element | undefined {
  if (!box || box.getElementsByTagName('*').length > MOST_PARTS) return undefined;
  const parts = [box, ...descendants(box)];
  const all = parts.filter(takesValue);
  // A combobox may be a wrapper around its field.
  const fields = [...new Set(all.filter((field) => !all.some((inner) => inner !== field && field.contains(inner))))];
  if (!fields.length) return parts.some((part) => isControl(roleOf(part))) ? undefined : parts.find(seemsToDrop);
  const [field] = fields as [Element];
  const isOtherCaption = (part: Element) => part.matches('label,legend,h1,h2,h3,h4,h5,h6,th,dt') && isRendered(part);
  const comesLate = !isEditor && parts.slice(0, parts.indexOf(field)).some(isOtherCaption);
  return fields.length === 1 && !comesLate ? field : undefined;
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
  // One that holds a field of its own is no longer just the caption.
  const outer = alone.findLast((at) => ![...descendants(at)].some(takesValue));
  const control = outer && soleControlIn(nextShown(outer), false);
  const hasOwnLabel = control && (labelsOf(control).length > 0 || control.hasAttribute('aria-labelledby'));
  return hasOwnLabel || (control?.ariaLabel && !caption.closest('label')) ? undefined : control;
}

export function controlCalled(caption: Element, text: string): Element | undefined {
  if (membersOf(caption).length) return caption;
  const control = caption.closest('label')?.control;
  if (!control) return controlAfter(caption, text);
  // An editor hides the text area that it replaces, and stands beside it.
  const isReplaced = control instanceof HTMLTextAreaElement && !isShown(control) && !isProxy(control);
  return (isReplaced && soleControlIn(nextShown(control), true)) || control;
}
