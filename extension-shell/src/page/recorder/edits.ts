// What a person makes of a field's text.

import { closest, contains, focusedElement } from '../collector/dom';
import { editorOf } from '../collector/editors';
import { boxesFrom } from '../collector/widgets';
import { markupOf, tagsIn } from '../identity/markup';
import { controlFor, isCell, namesOf } from './controls';
import { afterwards, type Control, type Gesture, lastGesture, runOf } from './gestures';
import { logState } from './state';
import { hintsOf, latest, type More, report, see } from './steps';
import { dateAround, heldBy } from './values';

/** What a person does to a field's text, from one other step to the next. */
interface Edit {
  field: Element;
  control: Control | undefined;
  seen: Control['seen'];
  /** What it held before. Empty once the person has removed all of that. */
  before: string;
  /** What the core was last told, or else what it held before. */
  text: string;
  markup: string;
  isAllSelected: boolean;
  pasted?: string;
  /** The step, once it has been reported, and the first gesture that it stands for. */
  key?: string;
  since?: string;
  /** For a rich editor: how it was before the first of the edits that only formatting has parted. */
  origin: { markup: string; since?: string };
}

let edit: Edit | undefined;
const edits = new WeakMap<Element, Edit>();

const markupIn = (field: Element) => (editorOf(field)?.kind === 'rich' ? markupOf(field) : '');

function isAllSelected(field: Element, text: string): boolean {
  const { selectionStart, selectionEnd } = field as Partial<HTMLInputElement>;
  if (typeof selectionEnd === 'number' && !editorOf(field)) return selectionEnd - (selectionStart ?? 0) === text.length;
  return getSelection()?.toString().replace(/\s/g, '') === text.replace(/\s/g, '');
}

/** The row of boxes, such as that for a code, along which the page has passed the focus on to this one. */
function boxesUpTo(field: Element): Element[] {
  const row = edit?.key === latest.key && edit.field !== field ? boxesFrom(edit.field) : [];
  return row.includes(field) && row.every((box) => heldBy(box).length <= 1) ? row : [];
}

/** The clicks and keys by which the person came to type in a control. */
function leadsTo(control: Control | undefined, field: Element): (gesture: Gesture) => boolean {
  const isInCell = !!control && isCell(control.seen.element);
  const isOwn = control?.seen.element === field;
  return ({ on, action, isPick }) =>
    !!on && on === control && !isPick && (isInCell || (isOwn && /click$/.test(action)));
}

/** Call before the page has changed the field, if that can be. */
export function editOf(part: Element, isLate = false): Edit {
  const field = dateAround(part) ?? part;
  if (edit && (boxesUpTo(field).length || (edit.field === field && edit.key === latest.key))) return edit;
  if (edit?.field === field && !edit.key && isLate) return edit;
  const isUnused =
    edit?.field === field && !edit.key && edit.control && edit.control === (lastGesture()?.on ?? edit.control);
  const control = isUnused ? edit?.control : controlFor(field);
  const isWhole = control && (control.seen.element === field || isCell(control.seen.element));
  const [held, earlier] = [heldBy(field), edits.get(field)];
  const goesOn = earlier?.text === held;
  const [text, markup] = isLate ? (goesOn ? [held, earlier.markup] : ['', '']) : [held, markupIn(field)];
  const isFormatted = goesOn && runOf(({ on }) => on?.seen.element === field).some(({ key }) => key === earlier.key);
  edit = {
    field,
    control,
    seen: isWhole ? control.seen : see(field),
    // A text that is all the person's stays theirs when they come back to correct it.
    before: goesOn && !earlier.before ? '' : text,
    text,
    markup,
    isAllSelected: false,
    pasted: isUnused ? edit?.pasted : undefined,
    origin: isFormatted ? earlier.origin : { markup },
  };
  return edit;
}

/** One step for all that is done to a field in a row. */
export function reportText(part: Element): void {
  const boxes = boxesUpTo(part);
  const own = editOf(part, true);
  const { field, seen, origin } = own;
  const [text, markup] = [boxes.length ? boxes.map(heldBy).join('') : heldBy(field), markupIn(field)];
  if (own.key && text === own.text && markup === own.markup) return;
  if (!text || (own.isAllSelected && text !== own.text)) [own.before, origin.markup] = ['', ''];
  Object.assign(own, { text, markup, isAllSelected: false });
  if (!own.key) {
    own.since = runOf(leadsTo(own.control, field))[0]?.key;
    origin.since ??= runOf(
      ({ on, action, isPick }) => !!on && on === own.control && action !== 'fill' && !isPick,
    )[0]?.key;
  }
  const isFormatted = tagsIn(markup) !== tagsIn(origin.markup);
  const more: More = {
    ...(own.key ? {} : namesOf(seen)),
    // A row of boxes takes a code.
    hints: { ...hintsOf(field), ...(boxes.length > 3 && { masked: true }) },
    before: isFormatted ? origin.markup : own.before,
    markup: isFormatted ? markup : undefined,
    pasted: own.pasted,
    since: isFormatted ? origin.since : own.since,
    on: own.control,
  };
  report({ action: 'fill', value: text }, seen, more, own.key);
  own.key = latest.key;
  origin.since ??= own.key;
  edits.set(field, own);
  logState('input-change', seen, 250);
}

/** For a page that takes the key itself and writes into the field, so that no input event comes. */
export function watch(field: Element, removes = false): Edit {
  const own = editOf(field);
  own.isAllSelected = isAllSelected(field, heldBy(field));
  const isCurrent = () => edit === own && (own.key ?? step) === latest.key && field.isConnected;
  const step = latest.key;
  afterwards(() => {
    const isOwn = own.field === field || own.field === dateAround(field);
    if (!isOwn || !isCurrent() || heldBy(own.field) === own.text) return !isCurrent();
    // A page may empty a field as it takes its text, which is not the person's doing.
    if (heldBy(own.field) || removes) reportText(field);
    return true;
  });
  return own;
}

/** A text can be formatted with no key pressed, so an editor is read as soon as it is clicked. */
export function noteEditor(field: Element): void {
  if (edit?.field !== field && markupIn(field)) editOf(field);
}

/** After a click or a chord that may have formatted the text that is being written. */
export function watchFormatting(): void {
  const own = edit;
  if (!own?.markup) return;
  afterwards(() => {
    const isChanged = own.field.isConnected && heldBy(own.field) === own.text && markupIn(own.field) !== own.markup;
    if (isChanged && edit === own) reportText(own.field);
    return isChanged;
  });
}

/** The rich editor that a button belongs to, by being in a toolbar or by leaving the focus in it. */
export function editorOfButton(button: Element): Control | undefined {
  if (!edit || editorOf(edit.field)?.kind !== 'rich' || lastGesture()?.on !== edit.control) return undefined;
  const isOwn = contains(edit.field, focusedElement()) || closest(button, '[role=toolbar],[class*=toolbar i]');
  return isOwn ? edit.control : undefined;
}
