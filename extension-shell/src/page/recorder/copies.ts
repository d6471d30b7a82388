// Text that is copied, so that a replay can read it anew.

import { contains, flatParent, focusedElement, isElement, lineage } from '../collector/dom';
import { collapse, shownText } from '../identity/captions';
import { agentActs, prepare } from './follow';
import { runOf } from './gestures';
import { hintsOf, report, see } from './steps';

const MAX_COPIED = 10_000;

/** The selected text, with the smallest element that shows it and all that this shows. */
function selected(): { holder: Element; text: string; whole: string } | undefined {
  const field = focusedElement();
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) {
    const text = field.value.slice(field.selectionStart ?? 0, field.selectionEnd ?? undefined);
    return { holder: field, text: text.trim(), whole: field.value.trim() };
  }
  const selection = getSelection();
  const start = selection?.rangeCount ? selection.getRangeAt(0).startContainer : undefined;
  const text = collapse(selection?.toString());
  const around = start && [...lineage(isElement(start) ? start : start.parentElement)];
  let holder = around?.find((at) => shownText(at).includes(text));
  for (
    let inner = holder;
    inner;
    inner = [...inner.children].find((child) => selection?.containsNode(child, true) && shownText(child).includes(text))
  )
    holder = inner;
  return holder && flatParent(holder) ? { holder, text, whole: shownText(holder) } : undefined;
}

function onCopy(): void {
  const found = agentActs() ? undefined : selected();
  if (!found?.text || found.text.length > MAX_COPIED) return;
  const { holder, text, whole } = found;
  const at = whole.indexOf(text);
  const [before, after] = [whole.slice(0, at).match(/\S+\s*$/), whole.slice(at + text.length).match(/^\s*\S+/)];
  const between = before || after ? [before?.[0] ?? '', after?.[0] ?? ''] : undefined;
  const seen = see(holder);
  seen.target.isValue = !holder.matches('input,textarea');
  const selects = ({ action, element }: { action: string; element?: Element }) =>
    /click$/.test(action) &&
    !!element &&
    (contains(holder, element) || contains(element, holder)) &&
    !element.matches('a,button');
  prepare();
  const more = { since: runOf(selects)[0]?.key, copied: text, labelledBy: seen.target.spot, hints: hintsOf(holder) };
  report({ action: 'copy', output: '', between }, seen, more);
}

export const copyListeners = { copy: onCopy };
