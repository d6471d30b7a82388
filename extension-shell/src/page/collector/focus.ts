// A tab in the background loses the focus whenever the debugger is cut off, and gets it back with the debugger. A password
// manager would answer that with another frame, and so another cut, for ever. So the page hears of neither.

import { changes } from './changes';
import { focusedElement } from './dom';

let hidesNextLoss = false;
/** The element whose loss of the focus was hidden. */
let away: EventTarget | null = null;

/** Holds for the next cut. */
export function keepFocus(): void {
  hidesNextLoss = true;
}

function onLoss(event: Event): void {
  // An element that loses the focus to another is no longer the active one.
  const isWholePage = event.isTrusted && event.target === document.activeElement && !document.hasFocus();
  if (!isWholePage || !(hidesNextLoss || away === event.target)) return;
  [hidesNextLoss, away] = [false, event.target];
  event.stopImmediatePropagation();
}

function onGain(event: Event): void {
  if (event.target === away) event.stopImmediatePropagation();
  if (event.type === 'focusin') away = null;
}

/** The field that has been edited since it got the focus, and the count of mutations before that. */
let edit: { field: Element | null; changes: number } | undefined;

function onEdit(): void {
  const field = focusedElement();
  if (edit?.field !== field) edit = { field, changes: changes.count };
}

function onLeave(): void {
  edit = undefined;
}

/** A page that answered typing by drawing something may take the text only some time after the focus leaves. */
export const isEditOpen = () =>
  !!edit &&
  edit.field === focusedElement() &&
  edit.changes !== changes.count &&
  !edit.field?.matches('select,[type=checkbox],[type=radio]');

export function listenForFocus(): void {
  for (const type of ['beforeinput', 'input', 'paste']) addEventListener(type, onEdit, true);
  addEventListener('focusout', onLeave, true);
  for (const type of ['blur', 'focusout']) addEventListener(type, onLoss, true);
  for (const type of ['focus', 'focusin']) addEventListener(type, onGain, true);
}
