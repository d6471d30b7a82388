// What a person calls a control whose own name says nothing, or says only what it holds.

import { closest, flatParent, lineage } from '../collector/dom';
import { authoredName, contentText, hintName, labelsOf } from '../collector/names';
import { isEditingHost, isField, roleOf } from '../collector/roles';
import { faceOf, isShown } from '../collector/widgets';

const MAX_CAPTION = 60;
const MOST_LEVELS = 8;
const FIELDS = 'input:not([type=hidden]),select,textarea,[role=combobox],[role=textbox],[contenteditable=true]';

export const collapse = (text: string | null | undefined) => (text ?? '').replace(/[\s\u200b]+/g, ' ').trim();
export const shownText = (element: Element) => collapse((element as HTMLElement).innerText ?? element.textContent);

/** The hidden select that the widget around an element is shown for. */
export function selectBehind(element: Element): HTMLSelectElement | undefined {
  for (const at of [...lineage(element)].slice(0, MOST_LEVELS)) {
    const near = [at.previousElementSibling, at.matches('[role=combobox]') ? at.querySelector('select') : null];
    const select = near.find((one): one is HTMLSelectElement => one instanceof HTMLSelectElement && faceOf(one) === at);
    if (select) return select;
  }
  return undefined;
}

/** The short text before a whole widget, past its toolbar and its hidden parts. */
export function captionBefore(element: Element): string {
  const select = selectBehind(element);
  const [label] = labelsOf(select ?? element);
  if (label && !label.contains(element)) return shownText(label);
  for (const at of [...lineage(select ?? element)].slice(0, MOST_LEVELS)) {
    if (at.matches('body,form,main,dialog,tr') || !flatParent(at)) break;
    for (let before = at.previousSibling; before; before = before.previousSibling) {
      const near = before instanceof Element ? before : undefined;
      if (near && (!isShown(near) || closest(near, '[aria-hidden=true]'))) continue;
      if (near?.matches(`[role=toolbar],:has([role=toolbar],button + button,[role=button] + *)`)) continue;
      if (near?.matches(`${FIELDS},:has(${FIELDS})`)) return '';
      const text = near ? shownText(near) : before instanceof Text ? collapse(before.data) : '';
      if (/\p{L}/u.test(text)) return text.length <= MAX_CAPTION && !near?.matches('a,button,h1') ? text : '';
    }
  }
  return '';
}

export const DROPDOWNS = '[role=combobox],[aria-haspopup=listbox]';

/** For a dropdown that is named by its value, and for it or an editor without a name: a name that it has with any value. */
export function steadyName(element: Element): string | undefined {
  const isEditor = isEditingHost(element) && !element.matches(DROPDOWNS);
  if (isEditor)
    return authoredName(element, element.localName) || hintName(element) ? undefined : captionBefore(element);
  if (element instanceof HTMLSelectElement || !element.matches(DROPDOWNS)) return undefined;
  // A step is on the select behind it, which must not have a rival in its own widget.
  if (selectBehind(element)?.multiple === false) return undefined;
  const name = collapse(
    authoredName(element, element.localName) || (isField(roleOf(element)) ? '' : contentText(element)),
  );
  const bare = (text: string) => text.replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{N}]+$/gu, '');
  const shown = bare(shownText(element));
  if (name && !(shown && name.includes(shown))) return undefined;
  return bare(name.replace(shown, '')) || captionBefore(element);
}
