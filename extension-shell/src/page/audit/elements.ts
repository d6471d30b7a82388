// Finds elements and text, through shadow roots, in the live document or in one parsed from its source.

import type { Collector } from '../collector/main';

declare const tabroost: Collector;

const SILENT = new Set('script style template noscript tabroost-indicator'.split(' '));
const INLINE = new Set('a abbr b bdi code em font i kbd mark q s slot small span strong sub sup time u'.split(' '));

/** In document order. The content of `noscript` is left out, as a live document has none. */
export function elementsIn(root: ParentNode, found: Element[] = []): Element[] {
  for (const element of root.querySelectorAll(':not(noscript *, tabroost-indicator)')) {
    found.push(element);
    const shadow = tabroost.shadowOf(element);
    if (shadow) elementsIn(shadow, found);
  }
  return found;
}

export const matching = (all: Element[], selector: string) =>
  all.filter((element) => Element.prototype.matches.call(element, selector));

export const isShown = (element: Element) =>
  element.checkVisibility({ visibilityProperty: true }) || getComputedStyle(element).display === 'contents';

export function textOf(root: Element, onlyShown = false): string {
  const parts: string[] = [];
  const read = (node: Node) => {
    if (node instanceof Text) parts.push(node.data);
    if (!(node instanceof Element) || SILENT.has(node.localName) || (onlyShown && !isShown(node))) return;
    const space = INLINE.has(node.localName) ? '' : ' ';
    const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
    parts.push(space);
    for (const child of assigned.length ? assigned : (tabroost.shadowOf(node) ?? node).childNodes) read(child);
    parts.push(space);
  };
  read(root);
  return parts.join('').replace(/\s+/g, ' ').trim();
}

/** A heading or a link that is only a picture says what the picture does. */
export const labelOf = (element: Element) =>
  (textOf(element) || element.getAttribute('aria-label') || element.querySelector('img')?.alt || '').slice(0, 200);
