// Where the picker's highlight can go from an element.

import {
  contains,
  descendants,
  flatChildren,
  flatParent,
  isElement,
  isRendered,
  lineage,
  matches,
} from '../collector/dom';
import { isControl, roleOf } from '../collector/roles';
import { collapse, shownText } from '../identity/captions';

const MAX_TEXT = 200;

function isInSight(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  return width > 1 && height > 1 && isRendered(element) && element.localName !== 'tabroost-indicator';
}

const ownText = (element: Element) =>
  collapse(
    flatChildren(element)
      .map((node) => (node instanceof Text ? node.data : ' '))
      .join(''),
  );

/** A text, a control, a picture or a frame. */
function isStop(element: Element): boolean {
  const isWhole = matches(element, 'img,canvas,video,iframe,frame') || isControl(roleOf(element));
  return (isWhole || !!ownText(element)) && isInSight(element);
}

const stopsIn = (element: Element) => [element, ...descendants(element)].filter(isStop);

export function textOf(element: Element): string {
  const own = shownText(element) || collapse(stopsIn(element).map(ownText).join(' '));
  return (own || element.getAttribute('aria-label') || element.getAttribute('alt') || '').slice(0, MAX_TEXT);
}

/** The nearest box around it that shows more. */
export function wider(element: Element): Element | undefined {
  const count = stopsIn(element).length;
  const around = [...lineage(element)].slice(1).filter((at) => at !== document.documentElement);
  return around.find((at) => isInSight(at) && stopsIn(at).length > count);
}

/** Its first part that shows less. */
export function narrower(element: Element): Element | undefined {
  const stops = stopsIn(element);
  const inner = stops.find((stop) => stop !== element);
  if (!inner || stops.length < 2) return undefined;
  const between = [...lineage(inner)].filter((at) => at !== element && contains(element, at));
  return between.findLast((at) => isInSight(at) && stopsIn(at).length < stops.length);
}

/** The next stop, or the one before. Without an element it starts with what is in view. */
export function nextStop(element: Element | undefined, by: 1 | -1): Element | undefined {
  const all = [...descendants(document.documentElement)];
  if (by < 0) all.reverse();
  if (element) return all.slice(all.indexOf(element) + 1).find(isStop);
  const isInView = (at: Element) => at.getBoundingClientRect().top >= 0 && at.getBoundingClientRect().top < innerHeight;
  return all.find((at) => isInView(at) && isStop(at)) ?? all.find(isStop);
}

/** A box's neighbour, such as the next card. From a stop it is the next stop. */
export function beside(element: Element | undefined, by: 1 | -1): Element | undefined {
  const parent = element && !isStop(element) && flatParent(element);
  if (!element || !parent) return nextStop(element, by);
  const siblings = flatChildren(parent).filter(isElement);
  if (by < 0) siblings.reverse();
  const sibling = siblings.slice(siblings.indexOf(element) + 1).find((at) => isInSight(at) && stopsIn(at).length);
  return sibling ?? nextStop(by > 0 ? (stopsIn(element).at(-1) ?? element) : element, by);
}

/** The first stop from this element on that says `typed`. */
export function saying(element: Element | undefined, typed: string): Element | undefined {
  const all = [...descendants(document.documentElement)];
  const from = element ? Math.max(all.indexOf(element), 0) : 0;
  const says = (at: Element) => ownText(at).toLowerCase().includes(typed) && isInSight(at);
  return [...all.slice(from), ...all.slice(0, from)].find(says);
}
