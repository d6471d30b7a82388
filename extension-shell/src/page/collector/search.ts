// Finding elements for the core.

import type { Found } from '../../generated/page-types';
import { isVisible } from './aim';
import { controlCalled } from './captions';
import { shadowRoots } from './changes';
import { elementAt, flatChildren, focusedElement, isElement, isRendered, lineage, shadowOf, tagOf } from './dom';
import { elementOf, elementWithOrdinal, idOf, live } from './registry';

const MAX_MATCHES = 500;

export const found = (element: Element): Found => ({
  id: idOf(element),
  ancestors: [...lineage(element)].slice(1).map(idOf),
  tag: tagOf(element),
  visible: isVisible(element),
});

function byXPath(path: string): Element[] {
  const result = document.evaluate(path, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  return Array.from({ length: result.snapshotLength }, (_, at) => result.snapshotItem(at) as Node).filter(isElement);
}

/** Matches in the document and in every shadow root, or for `A >>> B` in those of A. Null if the selector is malformed. */
export function matchesOf(selector: string): Element[] | null {
  try {
    // Not in a quoted value.
    const [, outer, inner] = selector.match(/^((?:[^"]|"[^"]*")*) >>> (.*)$/s) ?? [];
    if (outer && inner)
      return matchesOf(outer)?.flatMap((host) => [...(shadowOf(host)?.querySelectorAll(inner) ?? [])]) ?? null;
    const path = selector.match(/^xpath=(.*)|^(\(?\/.*)/s);
    return path
      ? byXPath(path[1] ?? selector)
      : [document, ...shadowRoots].flatMap((root) => [...root.querySelectorAll(selector)]);
  } catch {
    return null;
  }
}

export const query = (selector: string) => matchesOf(selector)?.slice(0, MAX_MATCHES).map(found) ?? null;

const fold = (text: string) => text.replace(/\s+/g, ' ').trim().toLowerCase();

/** The innermost elements under `id` that show `text`, since the core knows only whole runs of text. */
export function narrowTo(id: number, text: string): Found[] {
  const wanted = fold(text);
  const within = (element: Element): Element[] => {
    const holders = flatChildren(element)
      .filter(isElement)
      .filter((child) => fold(child.textContent ?? '').includes(wanted) && isRendered(child))
      .filter((child) => getComputedStyle(child).display.startsWith('inline') && !child.matches('a[href],button'));
    return holders.length ? holders.flatMap(within) : [element];
  };
  const element = elementOf(id);
  return element ? within(element).map(found) : [];
}

export function describeElement(id: number): Found | null {
  const element = elementOf(id);
  return element ? found(element) : null;
}

export function controlNamedBy(id: number, text: string): Found | null {
  const element = elementOf(id);
  const control = element && controlCalled(element, text);
  return control ? found(control) : null;
}

export function atOrdinal(ordinal: number): Found | null {
  const element = elementWithOrdinal(ordinal);
  return element ? found(element) : null;
}

export function atPoint(x: number, y: number): Found | null {
  const element = elementAt(x, y);
  return element && found(element);
}

export function focused(): Found | null {
  const element = focusedElement();
  return element && element !== document.body ? found(element) : null;
}

/** The ids of the mirror's elements that overlap the viewport. */
export function inView(): number[] {
  const [width, height] = [innerWidth, innerHeight];
  const ids = [];
  for (const { id, element, sent } of live.values()) {
    if (!sent) continue;
    const { left, top, right, bottom } = element.getBoundingClientRect();
    if (bottom > 0 && top < height && right > 0 && left < width) ids.push(id);
  }
  return ids;
}
