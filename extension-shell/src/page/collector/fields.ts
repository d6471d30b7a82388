// Reading and preparing form fields.

import { Flag } from '../../generated/page-flags';
import type { Around, Field, FieldKind } from '../../generated/page-types';
import { closest, contains, descendants, focusedElement, isRendered, matches } from './dom';
import { editorOf, isProxy } from './editors';
import { isEditOpen } from './focus';
import { ariaOf } from './internals';
import { maySuggest, seemsToDrop, seemsToSuggest, taggingOf } from './lookalikes';
import { elementOf, idOf } from './registry';
import { isEditingHost, roleOf } from './roles';
import { isSecret } from './secrets';
import { editorText, shownValue, statesOf } from './states';
import { boxesFrom, comboboxAround, faceOf, fieldsAfter, membersOf, OPENS_LIST, shownIn } from './widgets';

const PICKERS = /^(date|time|datetime-local|month|week|color|range)$/;
const WRAPPERS = /^(textbox|searchbox|combobox|spinbutton)$/;
const BUTTONS = /^(submit|reset|button|image|hidden)$/;

export function kindOf(element: Element): FieldKind {
  if (element instanceof HTMLSelectElement) return 'select';
  if (element instanceof HTMLInputElement) {
    const { type } = element;
    if (type === 'checkbox' || type === 'radio' || type === 'file') return type;
    // It only tells the value of a thumb, which takes the keys itself.
    if (type === 'range' && element.readOnly) return 'slider';
    return PICKERS.test(type) ? 'picker' : BUTTONS.test(type) ? 'other' : 'line';
  }
  if (element instanceof HTMLTextAreaElement || (element as HTMLElement).isContentEditable || isProxy(element))
    return 'lines';
  const role = roleOf(element);
  if (role === 'slider' || role === 'spinbutton') return 'slider';
  const [member] = membersOf(element);
  if (member) return roleOf(member) === 'radio' ? 'radios' : 'segments';
  if (role === 'radio' || role === 'menuitemradio') return 'radio';
  if (/checkbox|switch/.test(role) || element.hasAttribute('aria-pressed')) return 'checkbox';
  if (role === 'combobox' || role === 'listbox' || element.hasAttribute('aria-haspopup')) return 'dropdown';
  // A double click on a plain table's cell must not work a control in it.
  const isBareCell = role === 'cell' && !element.querySelector('a,button,input,select,textarea,[role],[onclick]');
  return role === 'gridcell' || isBareCell ? 'cell' : 'other';
}

export const isEditable = (element: Element) =>
  /line|picker/.test(kindOf(element)) && !(statesOf(element) & Flag.readonly);

/** The field that an element stands for: a label's control, or the only field in a component. */
export function controlOf(element: Element): Element {
  if (element instanceof HTMLLabelElement && element.control) return element.control;
  // An editor may keep a spare field beside the element that takes its keys.
  if (element instanceof HTMLTextAreaElement && element.readOnly && element.ariaHidden === 'true')
    return [...(element.parentElement?.children ?? [])].find((near) => near !== element && isProxy(near)) ?? element;
  const wraps = element.localName.includes('-') || WRAPPERS.test(roleOf(element)) || matches(element, OPENS_LIST);
  if (!wraps || !/other|dropdown|slider/.test(kindOf(element))) return element;
  const inner = [...descendants(element)].filter(
    (at) => (at.matches('input,textarea,select') || isEditingHost(at)) && isRendered(at) && !faceOf(at),
  );
  return inner.length === 1 && inner[0] ? inner[0] : element;
}

export function fieldOf(id: number): Element | undefined {
  const element = elementOf(id);
  return element && controlOf(element);
}

const rawValue = (field: Element) =>
  field.matches('input,textarea') ? (field as HTMLInputElement).value : editorText(field as HTMLElement);

function rangeOf(field: Element): Field['range'] {
  const isNative = field instanceof HTMLInputElement && !field.hasAttribute('aria-valuemax');
  if (isNative ? !field.matches('[type=number][max]') : !/^(slider|spinbutton)$/.test(roleOf(field))) return null;
  const texts = isNative
    ? [field.value, field.min, field.max]
    : ['now', 'min', 'max'].map((name) => ariaOf(field, `aria-value${name}`) ?? '');
  const [now = null, min = null, max = null] = texts
    .map(Number.parseFloat)
    .map((number) => (Number.isFinite(number) ? number : null));
  return { now, min, max };
}

/** The browser's own suggestions are never a field's only values. */
const hasList = (element: Element) =>
  !element.hasAttribute('list') &&
  (roleOf(element) === 'combobox' ||
    element.matches('[aria-autocomplete=list],[aria-autocomplete=both],[aria-haspopup=listbox]') ||
    !!comboboxAround(element) ||
    seemsToSuggest(element));

function describeField(named: Element): Field {
  const field = controlOf(named);
  const kind = kindOf(field) === 'other' && !roleOf(field) && seemsToDrop(field) ? 'dropdown' : kindOf(field);
  const flags = statesOf(field);
  const isText = kind === 'line' || kind === 'lines';
  const secret = isText && isSecret(field);
  const text = isText ? rawValue(field) : '';
  const { maxLength = -1 } = field as Partial<HTMLInputElement>;
  const [face, holder] = [faceOf(field), kind === 'line' && comboboxAround(field)];
  return {
    kind,
    role: roleOf(field),
    secret,
    value: secret ? '' : (shownValue(field) ?? (field as HTMLElement).innerText ?? ''),
    length: [...text].length,
    letters: text.match(/[\p{Alphabetic}\p{N}]/gu)?.length ?? 0,
    maxLength: maxLength < 0 ? null : maxLength,
    placeholder: field.getAttribute('placeholder') ?? '',
    readonly: !!(flags & Flag.readonly),
    disabled: !!(flags & Flag.disabled),
    checked: !!(flags & (Flag.checked | Flag.pressed)),
    mixed: !!(flags & Flag.mixed),
    expanded: !!(flags & Flag.expanded),
    multiple: field.hasAttribute('multiple'),
    inputType: field.getAttribute('type') ?? '',
    hasList: isText && (hasList(named) || hasList(field)),
    maySuggest: maySuggest(field),
    tagging: taggingOf(field),
    hasPopup: [named, field].some((at) => at.role === 'combobox' || (at.ariaHasPopup ?? 'false') !== 'false'),
    isSearch: !!closest(field, 'search,[role=search]'),
    parts: (kind === 'line' ? boxesFrom(field) : membersOf(field)).map(idOf),
    range: secret ? null : rangeOf(field),
    editor: kind === 'lines' && !secret ? editorOf(field) : null,
    holder: holder ? idOf(holder) : null,
    face: face ? idOf(face) : null,
    isRendered: isRendered(field),
  };
}

export function inspectField(id: number): Field | null {
  const element = elementOf(id);
  return element ? describeField(element) : null;
}

export function lookAround(id: number): Around | null {
  const element = elementOf(id);
  if (!element) return null;
  const field = controlOf(element);
  const { value, selectionStart: start, selectionEnd: end } = field as Partial<HTMLInputElement>;
  return {
    field: describeField(element),
    shown: shownIn(element),
    following: fieldsAfter(field).map(describeField),
    completes: !!start && !!end && start < end && end === value?.length,
  };
}

/** Returns the focused field, if it took the focus. `select` marks all its text; otherwise typing goes at its end. */
export function focusField(id: number, select: boolean): Element | undefined {
  const field = fieldOf(id) as HTMLElement | undefined;
  if (!field) return undefined;
  const wasFocused = contains(field, focusedElement());
  let host = field;
  while (host.isContentEditable && host.parentElement?.isContentEditable) host = host.parentElement;
  host.focus({ preventScroll: true });
  if (!contains(host, focusedElement())) return undefined;
  // An editor keeps a hidden field's text and selection for its own ends.
  if (isProxy(field)) return host;
  const selection = getSelection();
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) {
    if (select || !wasFocused) field.select();
    if (!select && !wasFocused) selection?.modify('move', 'forward', 'documentboundary');
  } else if (field.isContentEditable && (select || !wasFocused)) {
    selection?.selectAllChildren(field);
    if (!select) selection?.modify('move', 'forward', 'character');
  }
  return host;
}

export function leave(id: number): void {
  const field = fieldOf(id);
  if (field instanceof HTMLElement) field.blur();
}

/** Not if the page has since put the focus elsewhere. */
export function refocus(id: number): void {
  if (focusedElement() === document.body) (fieldOf(id) as HTMLElement | undefined)?.focus({ preventScroll: true });
}

/** A field tells of a change, and many validate, only when the focus leaves. True if it has not been given back. */
export function commit(id: number): boolean {
  const field = fieldOf(id);
  if (!field || field !== focusedElement() || roleOf(field) === 'combobox') return false;
  const needsTime = isEditOpen();
  leave(id);
  if (!needsTime) refocus(id);
  return needsTime;
}

export function announce(field: Element): void {
  field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  field.dispatchEvent(new Event('change', { bubbles: true }));
}

/** For dates, colours and sliders, whose keys depend on the locale. False, and no change, if the value is malformed. */
export function pick(id: number, value: string): boolean {
  const field = fieldOf(id) as HTMLInputElement;
  const trial = field.cloneNode() as HTMLInputElement;
  trial.value = value;
  const fits =
    field.type === 'color'
      ? /^#[\da-f]{6}$/i.test(value)
      : field.type === 'range'
        ? Number.isFinite(Number.parseFloat(value))
        : !value || trial.value;
  if (!fits) return false;
  field.focus({ preventScroll: true });
  field.value = value;
  announce(field);
  return true;
}

/** Puts a slider one step from `value`, as a drag does before it ends. Gives the key for the last step, if there is one. */
export function nearValue(id: number, value: string): string | null {
  const field = fieldOf(id) as HTMLInputElement;
  const trial = field.cloneNode() as HTMLInputElement;
  trial.value = value;
  const wanted = trial.value;
  if (field.step === 'any' || wanted === field.value || !Number.isFinite(Number.parseFloat(value))) return null;
  const rises = trial.valueAsNumber > field.valueAsNumber;
  trial.stepUp(rises ? -1 : 1);
  field.focus({ preventScroll: true });
  if (trial.value === wanted || field !== focusedElement()) return null;
  if (trial.value !== field.value) {
    field.value = trial.value;
    field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  }
  return rises ? 'ArrowUp' : 'ArrowDown';
}

export function chooseOptions(id: number, optionIds: number[], leavesFocus: boolean): void {
  const select = fieldOf(id) as HTMLSelectElement;
  const chosen = optionIds.map(elementOf);
  if (!leavesFocus) select.focus({ preventScroll: true });
  select.selectedIndex = -1;
  for (const option of select.options) if (chosen.includes(option)) option.selected = true;
  announce(select);
}

/**
 * Key events go to whichever frame has the focus when they arrive, so a stored secret is put in from here. The field is
 * left showing dots, which keeps it out of snapshots and screenshots. False if the focus has left it.
 */
export function insertSecret(id: number, text: string): boolean {
  const [field, focused] = [fieldOf(id), focusedElement()];
  if (!field || !(focused instanceof HTMLElement)) return false;
  if (!contains(field, focused) && !(focused.isContentEditable && contains(focused, field))) return false;
  focused.style.setProperty('-webkit-text-security', 'disc', 'important');
  return document.execCommand('insertText', false, text);
}
