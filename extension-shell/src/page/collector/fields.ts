// Reading and preparing form fields.

import { Flag } from '../../generated/page-flags';
import type { FieldKind, Uploads } from '../../generated/page-types';
import { byIds, contains, descendants, focusedElement, isRendered } from './dom';
import { elementOf, idOf } from './registry';
import { isEditingHost, roleOf } from './roles';
import { isSecret } from './secrets';
import { editorText, isDisabled, shownValue, statesOf } from './states';

const PICKERS = /^(date|time|datetime-local|month|week|color|range)$/;
const BUTTONS = /^(submit|reset|button|image|hidden)$/;

function kindOf(element: Element): FieldKind {
  if (element instanceof HTMLSelectElement) return 'select';
  if (element instanceof HTMLInputElement) {
    const { type } = element;
    if (type === 'checkbox' || type === 'radio' || type === 'file') return type;
    return PICKERS.test(type) ? 'picker' : BUTTONS.test(type) ? 'other' : 'line';
  }
  if (element instanceof HTMLTextAreaElement || (element as HTMLElement).isContentEditable) return 'lines';
  const role = roleOf(element);
  if (role === 'radio' || role === 'menuitemradio') return 'radio';
  if (/checkbox|switch/.test(role) || element.hasAttribute('aria-pressed')) return 'checkbox';
  return role === 'combobox' || role === 'listbox' || element.hasAttribute('aria-haspopup') ? 'dropdown' : 'other';
}

export const isEditable = (element: Element) =>
  /line|picker/.test(kindOf(element)) && !(statesOf(element) & Flag.readonly);

/** The field that an element stands for: a label's control, or the only field in a component. */
export function controlOf(element: Element): Element {
  if (element instanceof HTMLLabelElement && element.control) return element.control;
  const wraps = element.localName.includes('-') || /^(textbox|searchbox|combobox|spinbutton)$/.test(roleOf(element));
  if (!wraps || !/other|dropdown/.test(kindOf(element))) return element;
  const inner = [...descendants(element)].filter(
    (at) => (at.matches('input,textarea,select') || isEditingHost(at)) && isRendered(at),
  );
  return inner.length === 1 && inner[0] ? inner[0] : element;
}

function fieldOf(id: number): Element | undefined {
  const element = elementOf(id);
  return element && controlOf(element);
}

const rawValue = (field: Element) =>
  field.matches('input,textarea') ? (field as HTMLInputElement).value : editorText(field as HTMLElement);

export function inspectField(id: number) {
  const field = fieldOf(id);
  if (!field) return null;
  const kind = kindOf(field);
  const flags = statesOf(field);
  const isText = kind === 'line' || kind === 'lines';
  const secret = isText && isSecret(field);
  return {
    kind,
    role: roleOf(field),
    secret,
    value: secret ? '' : (shownValue(field) ?? (field as HTMLElement).innerText ?? ''),
    length: isText ? [...rawValue(field)].length : 0,
    disabled: !!(flags & Flag.disabled),
    checked: !!(flags & (Flag.checked | Flag.pressed)),
    mixed: !!(flags & Flag.mixed),
    expanded: !!(flags & Flag.expanded),
    multiple: field.hasAttribute('multiple'),
    inputType: field.getAttribute('type') ?? '',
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

/** A field tells of a change, and many validate, only when the focus leaves. It comes back, so that Enter still submits. */
export function commit(id: number): void {
  const field = fieldOf(id);
  if (!(field instanceof HTMLElement) || field !== focusedElement() || roleOf(field) === 'combobox') return;
  field.blur();
  if (focusedElement() === document.body) field.focus({ preventScroll: true });
}

function announce(field: Element): void {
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

const OPTION_ROLES = '[role=option],[role=menuitem],[role=menuitemradio],[role=menuitemcheckbox],[role=treeitem]';

/** The options of a select, or those that an ARIA dropdown shows now. `anywhere` is for one that names no list. */
export function optionsOf(id: number, anywhere: boolean) {
  const element = elementOf(id);
  if (!element) return null;
  const field = controlOf(element);
  const lists = [element, field].flatMap((at) => [at, ...byIds(at, 'aria-controls'), ...byIds(at, 'aria-owns')]);
  const shownIn = (roots: Element[]) =>
    [...new Set(roots.flatMap((root) => [...descendants(root)]))].filter(
      (at) => at.matches(OPTION_ROLES) && isRendered(at),
    );
  let options = field instanceof HTMLSelectElement ? [...field.options] : shownIn(lists);
  if (!options.length && anywhere) options = shownIn([document.documentElement]);
  return options.map((option) => {
    const native = option instanceof HTMLOptionElement;
    return {
      id: idOf(option),
      value: native ? option.value : (option.getAttribute('data-value') ?? option.getAttribute('value') ?? ''),
      label: native ? option.label : (option.getAttribute('aria-label') ?? (option as HTMLElement).innerText),
      selected: !!(statesOf(option) & (Flag.selected | Flag.checked)),
      disabled: isDisabled(option),
    };
  });
}

export function chooseOptions(id: number, optionIds: number[]): void {
  const select = fieldOf(id) as HTMLSelectElement;
  const chosen = optionIds.map(elementOf);
  select.focus({ preventScroll: true });
  select.selectedIndex = -1;
  for (const option of select.options) if (chosen.includes(option)) option.selected = true;
  announce(select);
}

/** For when the debugger may not name local files. */
export function attachFiles(input: Element, uploads: Uploads): void {
  const transfer = new DataTransfer();
  for (const { name, mimeType, base64 } of uploads) {
    const bytes = Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
    transfer.items.add(new File([bytes], name, { type: mimeType }));
  }
  (input as HTMLInputElement).files = transfer.files;
  announce(input);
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
