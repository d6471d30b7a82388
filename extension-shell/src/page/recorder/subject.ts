// Says which element an event is about. What that element is called is for the core to say.

import type { Spot } from '../../generated/page-types';
import { listeners, standInFor } from '../collector/describe';
import {
  closest,
  contains,
  descendants,
  flatChildren,
  flatParent,
  isElement,
  isRendered,
  lineage,
  matches,
} from '../collector/dom';
import { authoredName, contentText, hintName } from '../collector/names';
import { isControl, roleOf } from '../collector/roles';
import { spotOf } from '../identity/facts';

const ownName = (element: Element) => authoredName(element, element.localName);

function reacts(element: Element): boolean {
  const parent = flatParent(element);
  const hasPointer = (at: Element | null) => !!at && getComputedStyle(at).cursor === 'pointer';
  return (
    listeners.has(element) ||
    element.matches('[onclick],[draggable=true]') ||
    (hasPointer(element) && !hasPointer(parent))
  );
}

/** Text that belongs to no control. */
function isText(node: Node): boolean {
  if (!isElement(node)) return node.nodeType === Node.TEXT_NODE && !!node.nodeValue?.trim();
  const role = roleOf(node);
  if (isControl(role) || (!isRendered(node) && getComputedStyle(node).display !== 'contents')) return false;
  return role === 'img' ? !!ownName(node) : holdsText(node);
}

const holdsText = (element: Element) => flatChildren(element).some(isText);

const breaksLine = (node: Node) =>
  isElement(node) && (matches(node, 'br') || !/^(inline|contents)/.test(getComputedStyle(node).display));

/** The innermost element that shows the first line of this one. */
function holderOfFirstLine(element: Element): Element {
  const children = flatChildren(element);
  const first = children.find(isText);
  if (!first || !isElement(first)) return element;
  const next = children.slice(children.indexOf(first) + 1).find((node) => breaksLine(node) || isText(node));
  if (next && !breaksLine(first) && !breaksLine(next)) return element;
  return roleOf(first) === 'img' ? first : holderOfFirstLine(first);
}

/** The control under the pointer, or else the text or the picture. */
export function subjectOf(hit: Element): Element {
  const path = [...lineage(hit)];
  for (const at of path) {
    const control = at instanceof HTMLLabelElement ? at.control : isControl(roleOf(at)) ? at : null;
    if (control) return standInFor(control) ?? control;
  }
  const whole = path.filter((at) => !(at instanceof SVGElement && at.ownerSVGElement));
  const floats = (at: Element) => /fixed|absolute/.test(getComputedStyle(at).position);
  const speaks = (at: Element) => ownName(at) || hintName(at) || holdsText(at);
  const subject = whole.find((at) => at.matches('svg,img,canvas,i') || reacts(at) || floats(at) || speaks(at)) ?? hit;
  return ownName(subject) ? subject : holderOfFirstLine(subject);
}

/** A press on empty space, which must not be taken for one on the text nearest to it. */
export const isBlank = (hit: Element, subject: Element) =>
  hit.matches('html,body') ||
  [...lineage(subject)].some(
    (at) => !contains(at, hit) && !at.matches('label,input,select,textarea,button') && reacts(at),
  );

/** Equal for an element and a copy of it, such as the one that follows the pointer in a drag. */
export function wordsOf(element: Element): string {
  const holder = isControl(roleOf(element)) ? element : holdsText(element) && holderOfFirstLine(element);
  return ownName(element) || (holder && contentText(holder)) || hintName(element);
}

/** What a radio button or an option is a choice of: the control that opened its list, or else a group. */
export function groupOf(choice: Element): { labelledBy?: Spot; label: string } {
  const list = closest(choice, '[role=listbox],[role=menu]');
  const isOwner = (at: Element) =>
    list?.id && [at.getAttribute('aria-controls'), at.getAttribute('aria-owns')].includes(list.id);
  const isOpen = (at: Element) => at.matches('[aria-expanded=true]:is([role=combobox],[aria-haspopup])');
  const all = list ? [...descendants(document.documentElement)] : [];
  const owner = all.find(isOwner) ?? all.find(isOpen);
  const group = list ?? closest(choice, 'fieldset,[role=radiogroup]');
  return {
    labelledBy: owner && spotOf(owner),
    label: (group && ownName(group)) || (choice.getAttribute('name') ?? ''),
  };
}
