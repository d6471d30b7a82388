// Finds the fields that hold secrets, and tells the core their values so that it can mask them wherever they show.

import type { SecretReport } from '../../generated/page-types';
import { CAPTION, TELLING, UNREAD_FIELD } from '../../generated/secret-names';
import { toJson } from '../common/json';
import { byIds, descendants, focusedElement } from './dom';
import { seemsToSuggest } from './lookalikes';

/** A "show password" button makes the field a text field, but not its value less secret. */
const oncePasswords = new WeakSet<Element>();

/** The elements that show dots only while a picture is taken. */
export const veiled = new Set<Element>();

export function isSecret(field: Element): boolean {
  if (oncePasswords.has(field)) return true;
  const secret =
    (field instanceof HTMLInputElement && field.type === 'password') ||
    // Dropdowns call themselves a new password only to keep the browser's suggestions away.
    (/-password\b|cc-csc/.test(field.getAttribute('autocomplete') ?? '') &&
      field.role !== 'combobox' &&
      !seemsToSuggest(field)) ||
    (field instanceof HTMLInputElement && field.type === 'text' && UNREAD_FIELD.test(field.name)) ||
    (!veiled.size && /disc|circle|square/.test(getComputedStyle(field).getPropertyValue('-webkit-text-security')));
  if (secret) oncePasswords.add(field);
  return secret;
}

/** Only so that they can be removed from a heap snapshot. */
export const passwords = () =>
  [...descendants(document.documentElement)].flatMap((at) =>
    at instanceof HTMLInputElement && isSecret(at) ? at.value : [],
  );

const LONGEST = 8192;

/** The debugger puts the binding into our world. */
const tell = (report: SecretReport) =>
  (globalThis as { tabroostSecret?: (json: string) => void }).tabroostSecret?.(toJson(report));

type Field = HTMLInputElement | HTMLTextAreaElement;
const isField = (target: unknown): target is Field =>
  target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement;

const told = new WeakMap<Field, string>();
const latest = new Map<Field, SecretReport>();
const MOST_KEPT = 20;

const LONGEST_CAPTION = 60;

/** The short text just before a field that has no label, such as a heading or a row's first cell. */
function captionOf(field: Field): string | null {
  let at: Node | null = field;
  for (let steps = 0; at && steps < 6; steps++) {
    const before: Node | null = at.previousSibling;
    at = before ?? at.parentNode;
    if (!before || before instanceof Comment) continue;
    if (before instanceof Element && (before.childElementCount > 3 || before.matches('input,textarea,select,a'))) break;
    const text = before.textContent?.trim();
    if (text) return text.length <= LONGEST_CAPTION ? text : null;
  }
  return null;
}

function namesOf(field: Field): string[] {
  const labels = [...(field.labels ?? []), ...byIds(field, 'aria-labelledby')].map((label): string | null =>
    // A label around a text area holds its first text too.
    (label.textContent ?? '').replace(field.textContent ?? '', ''),
  );
  if (!labels.length && !field.ariaLabel && field.type !== 'hidden') labels.push(captionOf(field));
  const attributes = ['name', 'id', 'aria-label', 'placeholder', 'autocomplete'].map((name) =>
    field.getAttribute(name),
  );
  return [...labels, ...attributes].flatMap((name) => (name && TELLING.test(name) ? name.trim() : []));
}

export function noteField(field: Element, source: 'filled' | 'typing' | 'typed' = 'filled'): void {
  if (!isField(field) || /^(checkbox|radio|submit|reset|button|image|file)$/.test(field.type)) return;
  const [value, before] = [field.value, told.get(field) ?? ''];
  if (source === 'filled' && value === before) return;
  told.set(field, value);
  if (!value || value.length > LONGEST) return;
  const isPassword = field.type !== 'hidden' && isSecret(field);
  const names = isPassword ? [] : namesOf(field);
  const isEdit = source === 'typing' && Math.abs(value.length - before.length) === 1;
  if (!isPassword && !names.length) return;
  const report = { source, isPassword, names, value, earlier: isEdit ? before : '' };
  if (latest.size < MOST_KEPT || latest.has(field)) latest.set(field, report);
  tell(report);
}

/** For a worker that was stopped, or cut off by another extension's frame, when they were first told. */
export function retellSecrets(): void {
  for (const report of latest.values()) tell(report);
}

const MOST_SHOWN = 50;

/** The elements that a term, a header or their own id calls a secret, each with that name. */
function* namedElements(): Generator<[string, Element | null | undefined]> {
  for (const at of document.querySelectorAll('[id*=token i],[id*=secret i],[id*=key i]')) yield [at.id, at];
  for (const label of document.querySelectorAll('dt,th')) {
    const name = label.textContent?.trim() ?? '';
    if (!CAPTION.test(name)) continue;
    if (label.nextElementSibling?.matches('dd,td')) yield [name, label.nextElementSibling];
    else if (label instanceof HTMLTableCellElement)
      for (const row of label.closest('table')?.rows ?? []) yield [name, row.cells[label.cellIndex]];
  }
}

function tellShown(): void {
  let count = 0;
  for (const [name, element] of namedElements()) {
    const value = element && element.childElementCount <= 2 ? element.textContent?.trim() : '';
    if (!value || !/^\S{12,512}$/.test(value)) continue;
    tell({ source: 'shown', names: [name], value });
    if (++count === MOST_SHOWN) return;
  }
}

/** All that a script could return without its name. */
export function tellSecrets(): void {
  for (const field of document.querySelectorAll('input,textarea')) noteField(field);
  tellShown();
  try {
    for (const cookie of document.cookie.split('; ').filter(Boolean)) {
      const [name = '', ...value] = cookie.split('=');
      tell({ source: 'cookie', names: [name], value: value.join('=') });
    }
    for (const storage of [localStorage, sessionStorage]) {
      for (const name of Object.keys(storage).filter((key) => TELLING.test(key))) {
        const value = storage.getItem(name)?.replace(/^"(.*)"$/, '$1') ?? '';
        if (value.length <= LONGEST) tell({ source: 'storage', names: [name], value });
      }
    }
  } catch {
    // A sandboxed document has neither.
  }
}

function onEdit(event: Event): void {
  // A closed shadow root hides the field from the event's path.
  const field = [event.composedPath()[0], focusedElement()].find(isField);
  if (field) noteField(field, event.type === 'input' ? 'typing' : 'typed');
}

function onSubmit(): void {
  for (const field of document.querySelectorAll('input')) noteField(field);
}

const unmasking = new MutationObserver((records) => {
  for (const { target, oldValue } of records) if (oldValue === 'password') oncePasswords.add(target as Element);
});

export function listenForSecrets(): void {
  for (const type of ['input', 'change']) addEventListener(type, onEdit, true);
  addEventListener('formdata', onSubmit, true);
  unmasking.observe(document, { subtree: true, attributeFilter: ['type'], attributeOldValue: true });
}
