// Scrolling by an offset.

import { changes } from './changes';
import { elementAt, lineage } from './dom';
import { elementOf } from './registry';
import { firstOf, nextFrame, onEvent } from './waiting';

function canScroll(element: Element, dx: number, dy: number): boolean {
  const overflows = dy ? element.scrollHeight > element.clientHeight : dx && element.scrollWidth > element.clientWidth;
  if (!overflows) return false;
  const { overflowX, overflowY } = getComputedStyle(element);
  return element === document.scrollingElement || /auto|scroll/.test(dy ? overflowY : overflowX);
}

/** The page, or else the box in its middle. */
export function mainScroller(): Element {
  const page = document.scrollingElement ?? document.documentElement;
  return [page, ...lineage(elementAt(innerWidth / 2, innerHeight / 2))].find((at) => canScroll(at, 0, 1)) ?? page;
}

/** Scrolls the nearest box around the element that can. With no element: the page, else the box in its middle. */
export function scrollBy(id: number | null, dx: number, dy: number) {
  const page = document.scrollingElement ?? document.documentElement;
  const start = id ? elementOf(id) : elementAt(innerWidth / 2, innerHeight / 2);
  if (start === undefined) return null;
  const prefersPage = !id && !document.querySelector(':modal,[aria-modal=true]');
  const box = [...(prefersPage ? [page] : []), ...lineage(start)].find((at) => canScroll(at, dx, dy)) ?? page;
  const [left, top] = [box.scrollLeft, box.scrollTop];
  box.scrollBy({ left: dx, top: dy, behavior: 'instant' });
  return {
    moved: box.scrollLeft !== left || box.scrollTop !== top,
    position: Math.round(dy ? box.scrollTop : box.scrollLeft),
    extent: dy ? box.scrollHeight - box.clientHeight : box.scrollWidth - box.clientWidth,
  };
}

/** Longer than Chrome takes to ease the scroll of one turn of the wheel. */
const EASING_MS = 400;

export async function awaitScroll(): Promise<void> {
  const since = performance.now();
  for (let frames = 0; frames < 3; frames++) await nextFrame();
  const last = changes.scrolledAt;
  if (last < since) return;
  await nextFrame();
  if (changes.scrolledAt > last) await firstOf(EASING_MS, onEvent('scrollend'));
}
