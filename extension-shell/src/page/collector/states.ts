// A control's value and states.

import { Flag } from '../../generated/page-flags';
import { closest, matches } from './dom';
import { ariaOf, declaredBy } from './internals';
import { isEditingHost } from './roles';
import { isSecret, noteField } from './secrets';

const ARIA_FLAGS: [string, number][] = [
  ['aria-checked', Flag.checked],
  ['aria-expanded', Flag.expanded],
  ['aria-selected', Flag.selected],
  ['aria-pressed', Flag.pressed],
  ['aria-required', Flag.required],
  ['aria-readonly', Flag.readonly],
  ['aria-invalid', Flag.invalid],
  ['aria-current', Flag.current],
];
const VALUELESS = /^(checkbox|radio|submit|reset|button|image)$/;

export const isDisabled = (element: Element) =>
  matches(element, ':disabled') || !!closest(element, '[aria-disabled=true],button:disabled');

export function statesOf(element: Element): number {
  let flags = isDisabled(element) ? Flag.disabled : 0;
  const declared = declaredBy(element);
  for (const [attribute, flag] of ARIA_FLAGS) {
    const value = element.getAttribute(attribute) ?? declared?.[attribute];
    if (value === 'mixed') flags |= Flag.mixed;
    else if (value === 'false' && flag === Flag.expanded) flags |= Flag.collapsed;
    else if (value && value !== 'false' && value !== 'undefined') flags |= flag;
  }
  if (element instanceof HTMLOptionElement && element.selected) flags |= Flag.selected;
  if (element.localName === 'summary')
    flags |= element.parentElement?.hasAttribute('open') ? Flag.expanded : Flag.collapsed;
  if (!matches(element, 'input,textarea,select')) return flags;

  const field = element as HTMLInputElement;
  if (field.type === 'checkbox' || field.type === 'radio') {
    flags &= ~(Flag.checked | Flag.mixed);
    if (field.indeterminate && field.type === 'checkbox') flags |= Flag.mixed;
    else if (field.checked) flags |= Flag.checked;
  }
  noteField(field);
  if (field.required) flags |= Flag.required;
  if (field.readOnly && field.type !== 'range') flags |= Flag.readonly;
  if (field.matches(':user-invalid')) flags |= Flag.invalid;
  if (isSecret(field) && (field.value || field.matches(':autofill'))) flags |= Flag.filled;
  return flags;
}

/** An editor's lines, without the blank ones that paragraph margins add to `innerText`. */
export function editorText(editor: HTMLElement): string {
  const text = editor.innerText.replaceAll('\u00a0', ' ');
  return (editor.querySelector('p') ? text.replaceAll('\n\n', '\n') : text).replace(/\n+$/, '');
}

/** Never a password. */
export function shownValue(element: Element): string | undefined {
  if (element instanceof HTMLSelectElement)
    return [...element.selectedOptions].map((option) => option.label).join(', ');
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    if (VALUELESS.test(element.type) || isSecret(element)) return undefined;
    const files = element instanceof HTMLInputElement && element.files;
    return files ? [...files].map((file) => file.name).join(', ') : element.value;
  }
  if (element instanceof HTMLProgressElement) return element.position < 0 ? undefined : String(element.value);
  if (element instanceof HTMLMeterElement) return String(element.value);
  if (isEditingHost(element)) return isSecret(element) ? '' : editorText(element as HTMLElement);
  return ariaOf(element, 'aria-valuetext') ?? ariaOf(element, 'aria-valuenow') ?? undefined;
}
