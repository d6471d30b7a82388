// Selects a text in a field or among the page's words.

import type { TextSelected } from '../../generated/page-types';
import { flatChildren, isElement, isRendered } from './dom';
import { isProxy } from './editors';
import { controlOf } from './fields';
import { elementOf } from './registry';
import { isSecret } from './secrets';

type Place = [Node, number];

/** What an element says, with each run of spaces as one, and where each character stands. */
function wordsOf(root: Element): [string, Place[]] {
  let words = '';
  const places: Place[] = [];
  const add = (char: string, place: Place) => {
    const isSpace = /\s/.test(char);
    if (isSpace && (!words || words.endsWith(' '))) return;
    words += isSpace ? ' ' : char;
    places.push(place);
  };
  const walk = (element: Element) => {
    for (const child of flatChildren(element)) {
      if (child instanceof Text) for (let at = 0; at < child.length; at++) add(child.data.charAt(at), [child, at]);
      if (!isElement(child) || child.matches('textarea,select') || isSecret(child)) continue;
      const isBlock = child.localName === 'br' || !/^(inline|contents)/.test(getComputedStyle(child).display);
      if (isBlock) add(' ', [child, 0]);
      if (isRendered(child)) walk(child);
      if (isBlock) add(' ', [child, 0]);
    }
  };
  walk(root);
  return [words.trimEnd(), places];
}

function occurrences(words: string, text: string): number[] {
  const starts = [];
  for (let at = words.indexOf(text); text && at >= 0; at = words.indexOf(text, at + text.length)) starts.push(at);
  return starts;
}

function selectBetween([startNode, start]: Place, [endNode, last]: Place): boolean {
  const holder = startNode.parentElement;
  let host = holder;
  while (host?.isContentEditable && host.parentElement?.isContentEditable) host = host.parentElement;
  holder?.scrollIntoView({ block: 'nearest', behavior: 'instant' });
  if (host?.isContentEditable) host.focus({ preventScroll: true });
  else if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  getSelection()?.setBaseAndExtent(startNode, start, endNode, last + 1);
  // Pages offer their tools for a selection when the button comes up.
  const options = { bubbles: true, composed: true };
  for (const event of [new PointerEvent('pointerup', options), new MouseEvent('mouseup', options)])
    endNode.parentElement?.dispatchEvent(event);
  return !!getSelection()?.toString();
}

export function selectText(id: number | null, text: string | null, index: number | null): TextSelected {
  const named = id ? elementOf(id) : document.body;
  if (!named) return { count: 0, length: 0 };
  const element = controlOf(named);
  if (isProxy(element) || isSecret(element)) return { count: 1, length: 0 };
  const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  const [words, places] = isField ? [element.value, []] : wordsOf(element);
  const wanted = isField ? (text ?? words) : (text?.replace(/\s+/g, ' ').trim() ?? words);
  const starts = occurrences(words, wanted);
  const start = starts.length > 1 && typeof index !== 'number' ? undefined : starts[index ?? 0];
  const result = (isSelected: boolean) => ({ count: starts.length, length: isSelected ? [...wanted].length : 0 });
  if (start === undefined) return result(false);
  if (!isField) return result(selectBetween(places[start] as Place, places[start + wanted.length - 1] as Place));
  element.focus();
  // Fields for an e-mail address or a number have no selection that a script can set.
  if (wanted === words) element.select();
  else if (element.selectionStart === null) return result(false);
  else element.setSelectionRange(start, start + wanted.length);
  return result(true);
}
